// How the findings of each check relate to others, and what a search makes of them.
#pragma once

#include <cstdint>
#include <span>

#include "harness/checks/check.h"

namespace kfcheck {

/// The ways in which one fault can lead to another finding. These are bits.
enum Damage : uint8_t {
  kNoDamage = 0,
  /// The service reads something other than what the caller sent.
  kWrongValues = 1 << 0,
  /// The engine has other addresses or shapes than the caller's.
  kWrongSettings = 1 << 1,
  kWrongData = 1 << 2,
  kWrongEvents = 1 << 3,
  kWrongReleases = 1 << 4,
  kNoProgress = 1 << 5,
  /// The two ends of a ring no longer agree on its contents, so anything may follow.
  kBrokenRing = 1 << 6,
  /// A core stops, so the rest of the case is never seen.
  kEndOfCase = 1 << 7,
};

/// What two findings with one subject must share to have gone wrong in the same way.
enum class Likeness : uint8_t {
  /// The call, and the values that the message gives.
  Values,
  /// The call alone, since the values depend on garbage or on what the other cores were doing.
  Call,
  /// The call. The subject quotes the code, so an edit may reword it.
  CallAndQuotation,
};

/// What a finding is worth in a case that posts raw messages, which may ask for nonsense.
enum class UnderRawMessages : uint8_t {
  /// A warning, which a search passes over.
  Expected,
  /// A warning, which a search reports if the old code does not give it. On a changed line it is then an error.
  ErrorOnChangedLine,
  /// A warning, which a search reports if it lies in the code under test, or if the old code does not give it.
  ReportedInCode,
  /// A warning, which a search always reports.
  Reported,
  /// No message excuses it.
  Error,
};

/// Which findings of a check have one cause, besides those with one identity.
enum class Grouping : uint8_t {
  /// Those at one line.
  ByLine,
  /// The subject is "operand, layout". A service has one formula for a layout, and uses it for each operand.
  ByLayout,
  /// The subject is "setting, message[, object]", and the line is that of the setting's last use or of the engine's
  /// call. A cause shows at either line, and under each message that takes its path.
  BySetting,
};

/// The defaults are those of a fault that stands by itself and explains nothing.
struct CheckTraits {
  /// Damage that can give a finding of this check. A broken ring always can.
  unsigned follows = kNoDamage;
  /// What it does to the work of the vector core that it happened for, and to that of every core.
  unsigned harmsOwnCore = kNoDamage;
  unsigned harmsAnyCore = kNoDamage;
  Likeness likeness = Likeness::Values;
  UnderRawMessages raw = UnderRawMessages::Expected;
  Grouping grouping = Grouping::ByLine;
  /// Whether what follows from it depends on bytes that nobody has set.
  bool usesGarbage = false;
  /// Whether it is the code's own fault whatever the caller or the client did.
  bool neverExcused = false;
  /// Whether it is what a kernel's author sees of a fault: a hang or a wrong result.
  bool isVisibleEffect = false;

  [[nodiscard]] unsigned harms() const { return harmsOwnCore | harmsAnyCore; }
};

struct TraitsOfCheck {
  Check check;
  CheckTraits traits;
};

/// The checks whose traits are not the defaults.
std::span<const TraitsOfCheck> traitTable();

}  // namespace kfcheck
