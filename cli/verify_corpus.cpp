#include "cli/verify_corpus.h"

#include <fmt/format.h>

#include "corpus/corpus.h"
#include "harness/sim/seeded_chooser.h"

namespace kfcheck {
namespace {

bool hasSearchedTransport(const Scenario& scenario, const TargetOptions& options) {
  return scenario.cube ||
         scenario.launch.usesSsbuf() == (options.transport.value_or(scenario.launch.transport) == TransportKind::Ssbuf);
}

std::vector<Chip> chipsFor(const Scenario& scenario, Target& target, const TargetOptions& options) {
  const Chip own = scenario.launch.chip;
  if (scenario.cube || scenario.namesChip || scenario.launch.usesSsbuf()) {
    return options.chip.value_or(own) == own ? std::vector{own} : std::vector<Chip>();
  }
  // Only a release has other code for each chip.
  return isRelease(target) && !options.chip ? target.chips() : std::vector{options.chip.value_or(own)};
}

}  // namespace

Corpus::Corpus(Target& target, const Options& options) {
  std::vector<Scenario> scenarios = corpusScenarios();
  // For a release this doubles the compiling, so it has to be asked for.
  if (options.target.transport == TransportKind::Ssbuf || target.sources() == nullptr) {
    std::vector<Scenario> moved = corpusMovedToSsbuf();
    std::move(moved.begin(), moved.end(), std::back_inserter(scenarios));
  }
  for (Scenario& scenario : scenarios) {
    applyDefines(scenario, options.target.defines);
    target.adopt(scenario);
    if (!hasSearchedTransport(scenario, options.target)) {
      continue;
    }
    const std::vector<Chip> chips = chipsFor(scenario, target, options.target);
    if (scenario.expect != "pass") {
      // On the model each shows its check, on its own chip. Other targets compile no chip for it that is not asked for.
      if (target.sources() == nullptr || !chips.empty()) {
        scenario.launch.chip = target.sources() != nullptr ? chips.back() : scenario.launch.chip;
        failing.push_back(std::move(scenario));
      }
      continue;
    }
    for (const Chip chip : chips) {
      Scenario& placed = passing.emplace_back(scenario);
      placed.namesChip = scenario.namesChip || chip != scenario.launch.chip;
      placed.launch.chip = chip;
    }
  }
}

size_t runScenarios(Search& search, std::span<const Scenario> scenarios, uint64_t schedules, uint64_t seed) {
  Triage& triage = search.triage();
  size_t suited = 0;
  std::vector<std::string> lost;
  for (Scenario scenario : scenarios) {
    const std::optional<Schedule> pinned = scenario.schedule;
    scenario.seed = scenario.seed.value_or(seed);
    bool suits = true;
    for (uint64_t i = 0; i < (pinned ? 1 : schedules) && suits && !search.isOver(); ++i) {
      scenario.schedule = pinned.value_or(nthSchedule(seed, i));
      suits = triage.examine(scenario) != Triage::Result::Dropped;
      if (search.before() != nullptr && i == 0 && triage.examineBefore(scenario) != Triage::Result::Dropped && !suits) {
        lost.push_back(fmt::format("{} on chip {}", scenario.file, profile(scenario.launch.chip).name));
      }
    }
    if (suits && search.before() != nullptr && !scenario.cube && !search.isOver()) {
      triage.lookForRepairs(scenario);
    }
    suited += suits ? 1 : 0;
  }
  if (!lost.empty()) {
    search.report().undecided.push_back(
        fmt::format("The search reaches less than on the old code. These kernels keep its rules and limits, but not "
                    "those of the new code{}: {}.",
                    search.target().engine() == EngineKind::Release ? "'s engine" : "", fmt::join(lost, ", ")));
  }
  return suited;
}

}  // namespace kfcheck
