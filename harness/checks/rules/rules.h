#pragma once

#include "harness/checks/findings.h"
#include "harness/reference/plan.h"

namespace kfcheck {

/// The caller rules and tiling rules that a scenario breaks. They depend on no schedule, except for the races of C20.
std::vector<Finding> brokenRules(const Scenario& scenario, const Plan& plan, const TransportLimits& limits);

}  // namespace kfcheck
