#include "properties/explore/standing_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"

namespace kfcheck {
namespace {

/// Nothing if the target refuses the scenario, as a header may refuse a small ring.
std::optional<Exploration> exploreAndExamine(Runner& runner, const Scenario& scenario, const ExploreOptions& options,
                                             const std::function<void(const Scenario&)>& examine) {
  try {
    const Case prepared = runner.prepare(scenario);
    if (!prepared.keepsTheRules()) {
      return std::nullopt;
    }
    const Exploration exploration = explore(runner, prepared, options);
    for (const FailingSchedule& failing : exploration.counterexamples) {
      Scenario pinned = scenario;
      pinned.seed = scenario.seed.value_or(options.seed);
      pinned.schedule = failing.schedule;
      examine(pinned);
    }
    return exploration;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool hasMetLimit(const Exploration& exploration) {
  using enum Exploration::Stop;
  return exploration.stop != Complete && exploration.stop != FoundError && exploration.stop != OutOfTime;
}

/// Returns whether the old code's exploration is complete where the new code's is not.
bool losesScenario(const Exploration& now, const Scenario& scenario, ExploreOptions options,
                   const StandingSetComparison& comparison) {
  if (!hasMetLimit(now) && now.counterexamples.empty()) {
    return false;
  }
  // A harmless edit may add some states, so only a search that grows several times over counts as lost.
  options.memoryBytes /= now.counterexamples.empty() ? 4 : 1;
  try {
    const std::optional<Exploration> old =
        exploreAndExamine(comparison.before, scenario, options, comparison.examineBefore);
    return hasMetLimit(now) && now.counterexamples.empty() && old && old->stop == Exploration::Stop::Complete;
  } catch (const BrokenTarget&) {
    return false;
  }
}

/// A change that only counts the turns of a spin leaves a finite search, if the count stays low. Sampled schedules
/// still take such a loop through thousands of turns.
bool isCompleteWithShortCounts(Runner& runner, const Scenario& scenario, ExploreOptions options,
                               const std::function<void(const Scenario&)>& examine) {
  options.cutsCountsShort = true;
  options.memoryBytes *= 4;
  const std::optional<Exploration> exploration = exploreAndExamine(runner, scenario, options, examine);
  return exploration && exploration->stop == Exploration::Stop::Complete;
}

std::string nameOf(const Scenario& scenario) {
  const std::string stem = std::filesystem::path(scenario.file).stem();
  return scenario.launch.chip == Launch().chip ? stem
                                               : fmt::format("{} on {}", stem, profile(scenario.launch.chip).name);
}

}  // namespace

bool isInStandingSet(const Scenario& scenario) { return scenario.file.starts_with("corpus/explore/"); }

std::string exploreStandingSet(Runner& runner, std::span<const Scenario> scenarios, const ExploreOptions& options,
                               const std::function<void(const Scenario&)>& examine, StandingSetComparison* comparison) {
  const auto isWanted = [&](const Scenario& scenario) {
    return isInStandingSet(scenario) && !runner.target().objectionTo(Target::Need::of(scenario));
  };
  auto toGo = std::count_if(scenarios.begin(), scenarios.end(), isWanted);
  auto timeLeft = options.time;
  ExploreOptions each = options;
  each.progress = [](const Exploration& /*sofar*/) { throwIfInterrupted(); };
  int complete = 0;
  uint64_t states = 0;
  std::vector<std::string> unfinished;
  for (const Scenario& scenario : scenarios) {
    if (!isWanted(scenario)) {
      continue;
    }
    throwIfInterrupted();
    if (timeLeft) {
      // Most need far less than an even share, so each may take two.
      each.time = *timeLeft * 2 / (toGo + 1);
    }
    --toGo;
    const std::string stem = nameOf(scenario);
    const std::optional<Exploration> exploration = exploreAndExamine(runner, scenario, each, examine);
    if (!exploration) {
      unfinished.push_back(stem + " (does not suit this build)");
      continue;
    }
    if (timeLeft) {
      *timeLeft -= std::chrono::duration<double>(exploration->seconds);
    }
    states += exploration->states;
    const bool isLost = comparison != nullptr && losesScenario(*exploration, scenario, each, *comparison);
    if (exploration->stop == Exploration::Stop::Complete) {
      ++complete;
    } else if (isLost && isCompleteWithShortCounts(runner, scenario, each, examine)) {
      unfinished.push_back(stem + " (finished with counting spins cut short)");
    } else {
      const std::optional<int> bound = exploration->completedBound;
      unfinished.push_back(bound ? fmt::format("{} (up to {} pre-emptions)", stem, *bound) : stem);
      if (isLost) {
        comparison->lostScenarios.push_back(fmt::format("{} ({})", scenario.file, exploration->summary()));
      }
    }
  }
  return fmt::format("every schedule of {} scenarios, {} states{}{}", complete, states,
                     unfinished.empty() ? "" : "; not finished: ", fmt::join(unfinished, ", "));
}

}  // namespace kfcheck
