// Work is counted and not timed, so that a seed gives the same cases on any machine and under any load.
#pragma once

#include <cstdint>

#include "harness/reference/plan.h"

namespace kfcheck {

/// In multiply-adds of the engine, or what costs as much.
using Effort = int64_t;

/// Starting and ending a kernel that does nothing.
constexpr Effort kEffortOfEmptyCase = 100'000;
/// On a fast processor.
constexpr Effort kEffortOfASecond = 400'000'000;

/// Of one schedule. A call costs about as much as a small tile.
inline Effort effortOf(const Plan& plan) { return kEffortOfEmptyCase + 4096 * plan.calls + plan.work; }

/// The same once it has run. Its steps tell more than its calls, since schedules and builds differ in how long cores
/// poll.
inline Effort effortOf(const Plan& plan, int64_t steps) { return kEffortOfEmptyCase + 2048 * steps + plan.work; }

}  // namespace kfcheck
