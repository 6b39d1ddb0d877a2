// The scenarios of corpus/explore, as a stage of `verify`.
#pragma once

#include "properties/explore/explore.h"

namespace kfcheck {

[[nodiscard]] bool isInStandingSet(const Scenario& scenario);

/// Explores those scenarios that are in the set, sharing out the time of `options`, and says what that covered.
/// Each schedule with a finding goes to `examine`, pinned in its scenario.
std::string exploreStandingSet(Runner& runner, std::span<const Scenario> scenarios, const ExploreOptions& options,
                               const std::function<void(const Scenario&)>& examine);

}  // namespace kfcheck
