#include <fmt/core.h>

#include "cli/prove_command.h"
#include "cli/search.h"
#include "corpus/corpus.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/input_error.h"
#include "harness/triage/trial.h"
#include "properties/cube/cube_generator.h"
#include "properties/explore/standing_set.h"
#include "properties/rapid/properties.h"

namespace kfcheck {
namespace {

constexpr Seconds kDefaultVerifyBudget{18};

struct Corpus {
  /// Those that keep the rules, and so can be asked of any target.
  std::vector<Scenario> passing;
  std::vector<Scenario> failing;
  /// With the usual ring, and with the sizes that single scenarios ask for.
  std::vector<Target::Need> needs;
  std::vector<Target::Need> unusualNeeds;
};

Corpus loadCorpus(const Options& options) {
  Corpus corpus;
  for (Scenario& scenario : corpusScenarios()) {
    applyDefines(scenario, options.target.defines);
    if (scenario.expect == "pass") {
      Target::Need need = Target::Need::of(scenario);
      corpus.unusualNeeds.push_back({need.build});
      need.build.ringSlots =
          options.target.defines.contains("MAX_MSG_COUNT") ? need.build.ringSlots : kDefaultRingSlots;
      corpus.needs.push_back(std::move(need));
    }
    (scenario.expect == "pass" ? corpus.passing : corpus.failing).push_back(std::move(scenario));
  }
  return corpus;
}

void prepareCorpus(Target& target, const Corpus& corpus) {
  target.prepare(corpus.needs);
  try {
    target.prepare(corpus.unusualNeeds);
  } catch (const InputError&) {  // A header may refuse a ring size. Its scenarios are then dropped one by one.
  }
}

std::string runCorpus(Search& search, const Corpus& corpus, const Options& options) {
  constexpr uint64_t kSchedules = 4;
  size_t dropped = 0;
  for (Scenario scenario : corpus.passing) {
    const std::optional<Schedule> pinned = scenario.schedule;
    scenario.seed = scenario.seed.value_or(options.seed);
    for (uint64_t i = 0; i < (pinned ? 1 : kSchedules) && !search.isOver(); ++i) {
      scenario.schedule = pinned.value_or(nthSchedule(options.seed, i));
      if (search.triage().examine(scenario) == Triage::Result::Dropped) {
        ++dropped;
        break;
      }
      if (search.before() != nullptr && i == 0) {
        search.triage().examineBefore(scenario);
      }
    }
  }
  std::string summary = fmt::format("{} scenarios, {} schedules each", corpus.passing.size() - dropped, kSchedules);
  summary += dropped != 0 ? fmt::format("; {} more do not suit this build", dropped) : "";
  // The others show that the checks themselves work, which needs the model and its own settings.
  if (search.target().sources() != nullptr || !options.target.defines.empty()) {
    return summary;
  }
  for (const Scenario& scenario : corpus.failing) {
    if (!runTrial(search.triage().runner(), scenario, {.schedules = 16}).found(scenario.expect)) {
      search.report().undecided.push_back(
          fmt::format("{} does not give {}. This is a fault in kfcheck.", scenario.file, scenario.expect));
    }
  }
  return fmt::format("{}; {} that must fail", summary, corpus.failing.size());
}

/// Enough to put every field of the cube headers to the test. Without those, a few show that the model works.
std::string runCubePrograms(Search& search, const Options& options) {
  const uint64_t wanted = search.target().cubeHeaders() != nullptr ? 2000 : 200;
  uint64_t done = 0;
  for (; done < wanted && !search.isOver(); ++done) {
    Choices choices(scramble(options.seed, done));
    search.triage().examine(generateCubeScenario(choices));
  }
  return fmt::format("{} generated", done);
}

bool changesCubeHeaders(const Search& search) {
  if (search.before() == nullptr) {
    return false;
  }
  const auto texts = [](const HeaderFiles& files) {
    return std::pair(files.cubeStructs.value_or(HeaderFile()).text, files.cubeBuffers.value_or(HeaderFile()).text);
  };
  return texts(search.before()->files()) != texts(search.target().sources()->files());
}

std::string runProperties(Search& search, const Options& options) {
  constexpr int kTests = 25;
  for (const Property& property : allProperties()) {
    Bench bench{search.triage().runner(), search.terrain()};
    const std::optional<std::string> counterexample = falsify(property, bench, options.seed, kTests);
    if (bench.failing) {
      search.triage().examine(*bench.failing);
    } else if (counterexample && search.triage().count(Status::New) == 0) {
      // A fault that a scenario has shown needs no second report, and that one has a reproducer.
      bool failedBefore = false;
      if (search.before() != nullptr) {
        Runner old(*search.before());
        Bench oldBench{old, search.terrain()};
        failedBefore = falsify(property, oldBench, options.seed, kTests).has_value();
      }
      search.triage().add({property.check, std::string(property.name),
                           fmt::format("It is not so that {}. {}", property.name, *counterexample)},
                          failedBefore);
    }
  }
  return fmt::format("{} properties, {} tests each", allProperties().size(), kTests);
}

std::string runExploration(Search& search, const Corpus& corpus, const Options& options, Seconds time) {
  return exploreStandingSet(search.triage().runner(), corpus.passing, {.seed = options.seed, .time = time},
                            [&](const Scenario& failing) { search.triage().examine(failing); });
}

}  // namespace

int verifyCommand(const Options& options) {
  Search search(options);
  search.report().searches = true;
  return search.run([&] {
    const Seconds budget = options.time.value_or(kDefaultVerifyBudget);
    const auto left = [&] { return std::max(Seconds(0), budget - Seconds(search.report().seconds)); };
    const Corpus corpus = loadCorpus(options);
    search.terrain();
    search.prepareBefore();
    search.judgeDeclarations();
    // Not before: compiling keeps all processors busy, and the first cases wait for it.
    ProofStage proofs(options, search, std::max(1U, options.jobs / 2));
    const auto cubePrograms = [&] { search.stage("cube programs", [&] { return runCubePrograms(search, options); }); };
    const bool cubeFirst = changesCubeHeaders(search);
    if (cubeFirst) {
      cubePrograms();
    }
    // Most faults show within a moment of generated cases, for which everything is compiled by now.
    search.campaign().generate(std::min(budget * 0.3, Seconds(30)));
    if (!search.isOver()) {
      prepareCorpus(search.target(), corpus);
      search.prepareBefore(corpus.needs);
    }
    search.stage("corpus", [&] { return runCorpus(search, corpus, options); });
    if (!cubeFirst) {
      cubePrograms();
    }
    search.stage("properties", [&] { return runProperties(search, options); });
    proofs.finishIfDone();
    search.stage("exploration", [&] { return runExploration(search, corpus, options, budget / 6); });

    std::vector<const Fuzzer*> fuzzers;
    for (const Fuzzer& fuzzer : allFuzzers()) {
      // Cube programs have had their stage, and the protocol needs the time more.
      if (fuzzer.name != "cube") {
        fuzzers.push_back(&fuzzer);
      }
    }
    search.campaign().fuzz(fuzzers, left(), CorpusFolder({}));
    proofs.finish();
    if (interrupted()) {
      search.report().undecided.emplace_back("The run was interrupted before its end.");
    }
  });
}

}  // namespace kfcheck
