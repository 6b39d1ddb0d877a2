#pragma once

#include <optional>
#include <string>

#include "harness/checks/catalogue.h"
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

struct Finding {
  /// An id of the catalogue.
  std::string check;
  /// What it concerns: a field, an operand, a layout, a kind of message. No number that varies between cases.
  std::string subject;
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
  /// The identity of an earlier error of the same case that this may follow from.
  std::string cause;
  /// The quirk of the shipped client that it comes from.
  std::optional<Quirk> quirk;

  [[nodiscard]] bool isError() const { return severity == Severity::Error; }
  [[nodiscard]] bool isRule() const { return check.starts_with("contract.") || check.starts_with("tiling."); }
  /// The same for every case that hits one cause, wherever its lines move.
  [[nodiscard]] std::string identity() const { return check + "|" + code.function + "|" + subject; }
};

}  // namespace kfcheck
