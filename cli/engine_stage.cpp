#include "cli/engine_stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/foreign/release/release.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/code_text.h"

namespace kfcheck {
namespace {

/// They have two types of object, and one more with the SSBuffer, since each type costs a compile.
constexpr std::array kFewScenarios{"calls/iterate-all.toml",        "calls/set-tail.toml",
                                   "calls/get-tensor-c-to-gm.toml", "features/split-k.toml",
                                   "features/transposes.toml",      "variants/ssbuf-ub-to-ub.toml"};

bool differInEngine(const SourceTarget& before, const SourceTarget& now) {
  std::map<std::string, std::string> oldTexts;
  for (SourceFile& file : before.protocolFiles()) {
    oldTexts.emplace(file.name, std::move(file.text));
  }
  const std::vector<SourceFile> files = now.protocolFiles();
  return std::any_of(files.begin(), files.end(), [&](const SourceFile& file) {
    return Release::isEngineFile(file.name) && differInCode(oldTexts[file.name], file.text);
  });
}

std::vector<Scenario> chooseScenarios(const Target& target, const Options& options, std::span<const Scenario> passing,
                                      bool takesAll) {
  std::vector<Scenario> chosen;
  for (Scenario scenario : passing) {
    const bool isOneOfFew = std::any_of(kFewScenarios.begin(), kFewScenarios.end(),
                                        [&](const char* name) { return scenario.file.ends_with(name); });
    // Another build would be compiled for the queue's sake alone.
    const bool hasUsualBuild = scenario.defines == options.target.defines &&
                               scenario.launch.mixNum == kMaxVectorCores && !scenario.launch.superKernel;
    if (scenario.cube || scenario.postsRawMessages() || !(isOneOfFew || (takesAll && hasUsualBuild))) {
      continue;
    }
    for (const Chip chip : target.chips()) {
      scenario.launch.chip = chip;
      if (options.target.chip.value_or(chip) == chip && (chip == Chip::Ascend3510 || !scenario.launch.usesSsbuf()) &&
          !target.objectionTo(Target::Need::of(scenario))) {
        chosen.push_back(scenario);
      }
    }
  }
  return chosen;
}

/// Nothing if it compiles.
std::optional<std::string> troubleCompiling(Target& target, std::span<const Target::Need> needs) {
  try {
    target.prepare(needs);
  } catch (const InputError& error) {
    return error.what();
  } catch (const NotModelled& gap) {
    return gap.what();
  } catch (const BrokenTarget& broken) {
    return broken.what();
  }
  return std::nullopt;
}

std::vector<Target::Need> needsOf(std::span<const Scenario> scenarios) {
  std::vector<Target::Need> needs;
  std::transform(scenarios.begin(), scenarios.end(), std::back_inserter(needs), Target::Need::of);
  return needs;
}

}  // namespace

std::string runOnReleaseEngine(Search& search, const Options& options, std::span<const Scenario> passing) {
  constexpr uint64_t kSchedules = 2;
  Search& engine = search.onReleaseEngine();
  const bool isChanged = engine.before() != nullptr && differInEngine(*engine.before(), *engine.target().sources());
  std::vector<Scenario> scenarios = chooseScenarios(engine.target(), options, passing, isChanged);
  const std::vector<Target::Need> few = needsOf(chooseScenarios(engine.target(), options, passing, false));
  if (const std::optional<std::string> trouble = troubleCompiling(engine.target(), few)) {
    // It is no fault of a change that leaves the engine alone, if the old code has the same trouble.
    const bool isOld = engine.before() != nullptr && !isChanged && troubleCompiling(*engine.before(), few);
    (isOld ? search.report().notes : search.report().undecided)
        .push_back("The release's own engine was not tested: " + *trouble);
    return "not run";
  }
  if (engine.before() != nullptr) {
    troubleCompiling(*engine.before(), few);
  }
  engine.prepare(needsOf(scenarios));
  size_t ran = 0;
  for (Scenario& scenario : scenarios) {
    scenario.seed = scenario.seed.value_or(options.seed);
    bool runs = false;
    for (uint64_t i = 0; i < kSchedules && !engine.isOver(); ++i) {
      scenario.schedule = nthSchedule(options.seed, i);
      runs = engine.triage().examine(scenario) != Triage::Result::Dropped;
      if (engine.before() != nullptr && i == 0) {
        const bool ranBefore = engine.triage().examineBefore(scenario) != Triage::Result::Dropped;
        if (ranBefore && !runs) {
          search.report().undecided.push_back(
              fmt::format("{} runs on the old code's engine, and not on the new one.", scenario.file));
        }
      }
    }
    ran += runs ? 1 : 0;
  }
  if (ran == 0 && !engine.isOver()) {
    search.report().undecided.emplace_back("The release's own engine was not tested: no scenario suits this build.");
  }
  return fmt::format("{} scenarios, {} schedules each{}", ran, kSchedules, isChanged ? ", since it has changed" : "");
}

}  // namespace kfcheck
