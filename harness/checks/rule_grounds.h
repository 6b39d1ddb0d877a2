// What each rule rests on. An error needs a consequence: the vendor's code fails to compile, asserts, hangs, leaves a
// buffer or miscomputes, for some input. What only the manual forbids is a warning.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "harness/checks/check.h"

namespace kfcheck {

struct RuleClause {
  enum class Consequence : uint8_t { CompileError, Assertion, Hang, Overrun, WrongResult, ManualOnly };
  /// Nothing was seen on a chip. SeenInDevkit is the release's client, service and engine on kfcheck's machine.
  enum class Evidence : uint8_t { SeenInDevkit, ReadInDevkit, ReadInManual, SeenOnModel };

  Check check;
  /// Of a finding that the clause gives. Empty for the warnings of a rule, and for a check that has one clause for all.
  std::string_view subject;
  Consequence consequence;
  Evidence evidence;
  std::string_view explanation;
};

std::span<const RuleClause> ruleClauses();

/// A line for each clause of a check. Empty for a check that is no rule.
std::string groundsOf(Check check);

}  // namespace kfcheck
