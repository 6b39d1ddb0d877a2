#include "cli/engine_stage.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/verify_corpus.h"
#include "harness/foreign/release/release.h"
#include "harness/support/not_modelled.h"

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
  for (const Scenario& scenario : passing) {
    const bool isOneOfFew = std::any_of(kFewScenarios.begin(), kFewScenarios.end(),
                                        [&](const char* name) { return scenario.file.ends_with(name); });
    // Another build would be compiled for the queue's sake alone.
    const bool hasUsualBuild = scenario.defines == options.target.defines &&
                               scenario.launch.mixNum == kMaxVectorCores && !scenario.launch.superKernel;
    if (!scenario.cube && !scenario.postsRawMessages() && isOneOfFew == takesFew && (isOneOfFew || hasUsualBuild) &&
        !target.objectionTo(Target::Need::of(scenario))) {
      chosen.push_back(scenario);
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

constexpr uint64_t kEngineSchedules = 2;

}  // namespace

bool changesEngine(Search& search) {
  if (search.before() == nullptr) {
    return false;
  }
  const Search& engine = search.onReleaseEngine();
  const std::vector<std::string> changed = changedProtocolFiles(*engine.before(), *engine.target().sources());
  return std::any_of(changed.begin(), changed.end(),
                     [](const std::string& name) { return Release::isEngineFile(name); });
}

std::string runOnReleaseEngine(Search& search, const Options& options, std::span<const Scenario> passing) {
  Search& engine = search.onReleaseEngine();
  const bool isChanged = changesEngine(search);
  const std::vector<Scenario> few = chooseScenarios(engine.target(), options, passing, true);
  const std::optional<std::string> trouble = troubleCompiling(engine.target(), Target::Need::ofAll(few));
  const bool hadTrouble = engine.before() != nullptr && troubleCompiling(*engine.before(), Target::Need::ofAll(few));
  if (trouble) {
    // It is no fault of a change that leaves the engine alone, if the old code has trouble too.
    (hadTrouble && !isChanged ? search.report().notes : search.report().undecided)
        .push_back("The release's own engine was not tested: " + *trouble);
    return "not run";
  }
  size_t chosen = few.size();
  size_t ran = runScenarios(engine, few, kEngineSchedules, options.seed);
  if (isChanged && !engine.isOver()) {
    const std::vector<Scenario> others = chooseScenarios(engine.target(), options, passing, false);
    engine.prepare(Target::Need::ofAll(others));
    chosen += others.size();
    ran += runScenarios(engine, others, kEngineSchedules, options.seed);
  }
  if (ran == 0 && !engine.isOver()) {
    search.report().undecided.emplace_back("The release's own engine was not tested: no scenario suits this build.");
  }
  return fmt::format("{} scenarios, {} schedules each{}", ran, kEngineSchedules,
                     ran == chosen || engine.isOver() ? "" : fmt::format("; {} more do not suit it", chosen - ran));
}

}  // namespace kfcheck
