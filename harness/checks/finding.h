#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/checks/catalogue.h"
#include "harness/checks/subject.h"
#include "harness/reference/request.h"
#include "model/queue/protocol_signals.h"

namespace kfcheck {

enum class Blame : uint8_t { Implementation, Caller };

/// A place in a header under test. The line is 0 if there is none.
struct SourceLocation {
  std::string file;
  int line = 0;
  std::string function;
};

/// A call of a scenario. The line is 0 if there is none.
struct Place {
  std::optional<CoreId> core;
  int line = 0;
  CallNumber call{};
};

/// One time that a finding came up in a case.
struct Occurrence {
  std::optional<CoreId> core;
  CallNumber call{};
  /// A hash of the message, which gives the values.
  size_t values = 0;

  bool operator==(const Occurrence&) const = default;
};

struct Finding {
  Check check = Check::None;
  Subject subject;
  /// The cause in one sentence.
  std::string message;
  /// What to change, if more can be said than the catalogue says.
  std::string advice;
  Severity severity = Severity::Error;
  Blame blame = Blame::Implementation;

  /// The instruction concerned. The runner turns it into `code`.
  CodeSite site = CodeSite::None;
  SourceLocation code;
  /// The call that it happened for.
  Place place;
  /// The identity of an earlier error of the same case that this follows from.
  std::string cause;
  /// The quirk of the shipped client that it comes from.
  std::optional<Quirk> quirk;
  /// Where it came up again in the same case.
  std::vector<Occurrence> repeats;

  [[nodiscard]] bool isError() const { return severity == Severity::Error; }
  [[nodiscard]] bool isRule() const { return infoOf(check).isRule(); }
  [[nodiscard]] const CheckTraits& traits() const { return infoOf(check).traits; }
  [[nodiscard]] Subject generalSubject() const { return subject.general(traits().grouping); }
  /// The first, and then the repeats.
  [[nodiscard]] std::vector<Occurrence> occurrences() const;
  /// The same for every case that hits one cause, wherever its lines move.
  [[nodiscard]] std::string identity() const { return fmt::format("{}|{}|{}", check, code.function, subject); }
};

Occurrence firstOccurrenceOf(const Finding& finding);
/// Whether two findings of different cases have the same cause, as far as their identities tell.
bool haveOneCause(const Finding& left, const Finding& right);

}  // namespace kfcheck
