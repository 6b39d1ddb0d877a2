// Every check that can give a finding.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "harness/checks/traits.h"

namespace kfcheck {

/// An error can be reached by a caller who keeps the documented rules, or is a rule that a scenario breaks. A warning
/// needs a malformed message or an unsupported setting, or is an advisory rule.
enum class Severity : uint8_t { Warning, Error };

struct CheckInfo {
  std::string_view id;
  /// What holds when the check passes.
  std::string_view holds;
  /// What to look at, or to change, when it does not.
  std::string_view advice;
  /// The highest that a finding of this check can have.
  Severity severity = Severity::Error;

  // allChecks() fills these in.
  /// Whether the caller must keep to it, and not the code under test.
  bool isRule = false;
  CheckTraits traits{};
};

/// In the order of the manual.
std::span<const CheckInfo> allChecks();
const CheckInfo* findCheck(std::string_view id);

// The parts of the catalogue.
std::vector<CheckInfo> invariantChecks();
std::vector<CheckInfo> contractChecks();
std::vector<CheckInfo> tilingChecks();
std::vector<CheckInfo> kernelChecks();

}  // namespace kfcheck
