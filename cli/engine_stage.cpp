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

/// The few, or all the others.
std::vector<Scenario> chooseScenarios(const Target& target, const Options& options, std::span<const Scenario> passing,
                                      bool takesFew) {
  std::vector<Scenario> chosen;
  for (Scenario scenario : passing) {
    const bool isOneOfFew = std::any_of(kFewScenarios.begin(), kFewScenarios.end(),
                                        [&](const char* name) { return scenario.file.ends_with(name); });
    // Another build would be compiled for the queue's sake alone.
    const bool hasUsualBuild = scenario.defines == options.target.defines &&
                               scenario.launch.mixNum == kMaxVectorCores && !scenario.launch.superKernel;
    if (scenario.cube || scenario.postsRawMessages() || isOneOfFew != takesFew || !(isOneOfFew || hasUsualBuild)) {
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

constexpr uint64_t kEngineSchedules = 2;

/// Returns how many suit the target.
size_t runScenarios(Search& engine, std::vector<Scenario> scenarios, uint64_t seed) {
  size_t ran = 0;
  for (Scenario& scenario : scenarios) {
    scenario.seed = scenario.seed.value_or(seed);
    bool runs = false;
    for (uint64_t i = 0; i < kEngineSchedules && !engine.isOver(); ++i) {
      scenario.schedule = nthSchedule(seed, i);
      runs = engine.triage().examine(scenario) != Triage::Result::Dropped;
      if (engine.before() != nullptr && i == 0 && engine.triage().examineBefore(scenario) != Triage::Result::Dropped &&
          !runs) {
        engine.report().undecided.push_back(
            fmt::format("On chip {}, {} runs on the old code's engine, and not on the new one.",
                        profile(scenario.launch.chip).name, scenario.file));
      }
    }
    ran += runs ? 1 : 0;
  }
  return ran;
}

}  // namespace

bool changesEngine(Search& search) {
  if (search.before() == nullptr) {
    return false;
  }
  const Search& engine = search.onReleaseEngine();
  std::map<std::string, std::string> oldTexts;
  for (SourceFile& file : engine.before()->protocolFiles()) {
    oldTexts.emplace(file.name, std::move(file.text));
  }
  const std::vector<SourceFile> files = engine.target().sources()->protocolFiles();
  return std::any_of(files.begin(), files.end(), [&](const SourceFile& file) {
    return Release::isEngineFile(file.name) && differInCode(oldTexts[file.name], file.text);
  });
}

std::string runOnReleaseEngine(Search& search, const Options& options, std::span<const Scenario> passing) {
  Search& engine = search.onReleaseEngine();
  const bool isChanged = changesEngine(search);
  const std::vector<Scenario> few = chooseScenarios(engine.target(), options, passing, true);
  const std::optional<std::string> trouble = troubleCompiling(engine.target(), needsOf(few));
  const bool hadTrouble = engine.before() != nullptr && troubleCompiling(*engine.before(), needsOf(few));
  if (trouble) {
    // It is no fault of a change that leaves the engine alone, if the old code has trouble too.
    (hadTrouble && !isChanged ? search.report().notes : search.report().undecided)
        .push_back("The release's own engine was not tested: " + *trouble);
    return "not run";
  }
  size_t chosen = few.size();
  size_t ran = runScenarios(engine, few, options.seed);
  if (isChanged && !engine.isOver()) {
    const std::vector<Scenario> others = chooseScenarios(engine.target(), options, passing, false);
    engine.prepare(needsOf(others));
    chosen += others.size();
    ran += runScenarios(engine, others, options.seed);
  }
  if (ran == 0 && !engine.isOver()) {
    search.report().undecided.emplace_back("The release's own engine was not tested: no scenario suits this build.");
  }
  return fmt::format("{} scenarios, {} schedules each{}", ran, kEngineSchedules,
                     ran == chosen || engine.isOver() ? "" : fmt::format("; {} more do not suit it", chosen - ran));
}

}  // namespace kfcheck
