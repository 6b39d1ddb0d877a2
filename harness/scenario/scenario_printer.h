#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// A file that parses back to the same scenario. Defaults are left out.
std::string printScenario(const Scenario& scenario);

/// A call as a kernel would write it. `indices` names the enclosing `for` loops.
std::string printCall(const Scenario& scenario, const CallSyntax& call, std::span<const std::string> indices = {});

}  // namespace kfcheck
