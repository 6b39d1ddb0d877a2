#pragma once

#include <span>
#include <vector>

#include "harness/checks/finding.h"

namespace kfcheck {

/// Settles who is to blame for the findings of one case, and which follow from others.
void attribute(std::vector<Finding>& findings, const Scenario& scenario, std::span<const Quirk> quirks);

}  // namespace kfcheck
