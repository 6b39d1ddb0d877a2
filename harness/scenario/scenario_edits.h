// Changes that leave a scenario well-formed. Each returns whether it changed anything.
#pragma once

#include <functional>

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// From both cores. A `while` goes with its Iterate.
bool removeCalls(Scenario& scenario, const std::function<bool(const CallSyntax&)>& unwanted);
/// With its calls, unless it is the only one.
bool removeObject(Scenario& scenario, InstanceId object);
bool removeUnusedTensors(Scenario& scenario);
/// Replaces a loop with its first turn. A `for` inside another stays.
bool unrollOnce(Program& block, size_t index, bool insideFor);

constexpr size_t kSignatureSimplifications = 19;
/// Puts one trait of the types or the configuration back to its default.
bool simplifySignature(Signature& signature, size_t step);

/// In the order of the text. Null past the last.
CallSyntax* nthCall(Program& program, size_t index);
Statement* nthRepeat(Program& program, size_t index);

}  // namespace kfcheck
