#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// The line coverage of the code under test, as an lcov tracefile. A count is 1 for a line that any case executed.
std::string formatLcov(const Report& report);

}  // namespace kfcheck
