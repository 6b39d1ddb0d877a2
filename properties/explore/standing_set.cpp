#include "properties/explore/standing_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/input_error.h"

namespace kfcheck {

bool isInStandingSet(const Scenario& scenario) { return scenario.file.starts_with("corpus/explore/"); }

std::string exploreStandingSet(Runner& runner, std::span<const Scenario> scenarios, const ExploreOptions& options,
                               const std::function<void(const Scenario&)>& examine) {
  auto toGo = std::count_if(scenarios.begin(), scenarios.end(), isInStandingSet);
  auto timeLeft = options.time;
  ExploreOptions each = options;
  int complete = 0;
  uint64_t states = 0;
  std::string shortfalls;
  for (const Scenario& scenario : scenarios) {
    if (!isInStandingSet(scenario)) {
      continue;
    }
    // Most need far less than an even share, so each may take two.
    each.time = timeLeft ? std::optional(*timeLeft * 2 / (toGo + 1)) : std::nullopt;
    --toGo;
    try {
      const Exploration exploration = explore(runner, runner.prepare(scenario), each);
      timeLeft =
          timeLeft ? std::optional(*timeLeft - std::chrono::duration<double>(exploration.seconds)) : std::nullopt;
      states += exploration.states;
      if (exploration.stop == Exploration::Stop::Complete) {
        ++complete;
      } else {
        shortfalls += fmt::format("; {} ({})", scenario.file, exploration.summary());
      }
      for (const FailingSchedule& failing : exploration.counterexamples) {
        Scenario pinned = scenario;
        pinned.seed = scenario.seed.value_or(options.seed);
        pinned.schedule = failing.schedule;
        examine(pinned);
      }
    } catch (const InputError&) {  // A header may refuse the small ring.
      shortfalls += fmt::format("; {} does not suit this build", scenario.file);
    }
  }
  return fmt::format("every schedule of {} scenarios, {} states{}", complete, states, shortfalls);
}

}  // namespace kfcheck
