// The scenarios of corpus/explore, as a stage of `verify`.
#pragma once

#include "properties/explore/explore.h"

namespace kfcheck {

[[nodiscard]] bool isInStandingSet(const Scenario& scenario);

/// The old code's part in an exploration of the set.
struct StandingSetComparison {
  Runner& before;
  /// Gets each schedule with a finding on the old code, for the scenarios that have one on the new.
  std::function<void(const Scenario&)> examineBefore;
  /// The scenarios that are well within the limits on the old code, and were not finished on the new.
  std::vector<std::string> lostScenarios;
};

/// Explores those scenarios that are in the set, sharing out the time of `options` if it has one, and says what that
/// covered. Each schedule with a finding goes to `examine`, pinned in its scenario. Throws Interrupted.
std::string exploreStandingSet(Runner& runner, std::span<const Scenario> scenarios, const ExploreOptions& options,
                               const std::function<void(const Scenario&)>& examine,
                               StandingSetComparison* comparison = nullptr);

}  // namespace kfcheck
