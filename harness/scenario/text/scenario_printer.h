#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// A file that parses back to the same scenario. Defaults are left out.
std::string printScenario(const Scenario& scenario);

std::string printExpression(const Expr& expr, std::span<const std::string> indices);

/// A call as a kernel would write it. `indices` names the enclosing `for` loops.
std::string printCall(const Scenario& scenario, const CallSyntax& call, std::span<const std::string> indices = {});

}  // namespace kfcheck
