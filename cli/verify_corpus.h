// The scenarios of corpus/, as `verify` runs them.
#pragma once

#include "cli/search.h"

namespace kfcheck {

/// Those that the options leave to be searched.
struct Corpus {
  Corpus() = default;
  Corpus(Target& target, const Options& options);

  /// Those that keep the rules, and so can be asked of any target. A release has each once for each of its chips.
  std::vector<Scenario> passing;
  std::vector<Scenario> failing;
};

/// Runs each under some schedules, or its pinned one. One that only the old code can run makes the verdict undecided.
/// Returns how many suit the target.
size_t runScenarios(Search& search, std::span<const Scenario> scenarios, uint64_t schedules, uint64_t seed);

}  // namespace kfcheck
