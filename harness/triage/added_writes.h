#pragma once

#include "harness/sim/runner.h"

namespace kfcheck {

/// A copy into the workspace that the new code makes in each of a few schedules of a case, and the old code in none.
/// The checkers know no regions for a core that should not exist, so they cannot tell where its copies land.
///
/// The two versions must lay out the workspace alike.
std::optional<Finding> findAddedWrite(Runner& now, Runner& before, const Scenario& scenario);

}  // namespace kfcheck
