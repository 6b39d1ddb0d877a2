#include <fmt/format.h>

#include <algorithm>

#include "cli/engine_stage.h"
#include "cli/prove_command.h"
#include "cli/search.h"
#include "cli/verify_corpus.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/triage/trial.h"
#include "properties/cube/cube_generator.h"
#include "properties/explore/standing_set.h"
#include "properties/generate/generator.h"
#include "properties/generate/palette.h"
#include "properties/rapid/properties.h"

namespace kfcheck {
namespace {

// The work of a run without --time.
constexpr uint64_t kSlicesOfFirstLook = 2;
constexpr uint64_t kGeneratedSlices = 12;
constexpr uint64_t kFuzzedSlicesBeyondOneEach = 2;
/// For each scenario of the standing set.
constexpr uint64_t kExplorationBytes = 16 * kKiB * kKiB;
/// More rounds, while a changed line has not been executed.
constexpr int kRoundsForChangedLines = 3;
constexpr uint64_t kSlicesPerRound = 2;

class Verification {
 public:
  Verification(const Options& options, Search& search) : options_(options), search_(search), triage_(search.triage()) {}

  void run() {
    // Compiling is most of the wait, and most faults show in a few objects.
    if (options_.failFast && search_.before() != nullptr && !changesCubeHeaders()) {
      search_.takeFirstLook(options_.time ? Campaign::Budget(std::min(*options_.time * 0.1, Seconds(2)))
                                          : kSlicesOfFirstLook + (isRelease(search_.target()) ? 1 : 0));
      if (triage_.hasFailure()) {
        return;
      }
    }
    corpus_ = Corpus(search_.target(), options_);
    const bool engineFirst = standsInForEngine() && changesEngine(search_);
    if (engineFirst) {
      runEngine();
      if (options_.failFast && search_.onReleaseEngine().triage().hasFailure()) {
        return;
      }
    }
    Campaign& campaign = search_.campaign();
    search_.judgeDeclarations();
    // Not before: compiling keeps all processors busy, and the first cases wait for it.
    ProofStage proofs(options_, search_, std::max(1U, options_.jobs / 2));
    const bool cubeFirst = changesCubeHeaders();
    if (cubeFirst) {
      search_.stage("cube programs", [&] { return runCubePrograms(); });
    }
    // Most faults show within a moment of generated cases, for which everything is compiled by now.
    search_.step("generated scenarios", [&] {
      // Variants take every third slice, and come on top of the others.
      const uint64_t slices =
          kGeneratedSlices + (fuzzerNamed("variant").suits(search_.searchSpace()) ? kGeneratedSlices / 2 : 0);
      campaign.generate(options_.time ? Campaign::Budget(std::min(*options_.time * 0.3, Seconds(30))) : slices);
    });
    search_.step("compiling the corpus", [&] { compileCorpus(); });
    search_.stage("corpus", [&] { return runCorpus(); });
    if (standsInForEngine() && !engineFirst) {
      runEngine();
    }
    if (!cubeFirst) {
      search_.stage("cube programs", [&] { return runCubePrograms(); });
    }
    search_.stage("properties", [&] { return runProperties(); });
    if (search_.before() != nullptr) {
      search_.stage("outside the rules", [&] { return runOutsideRules(); });
    }
    if (options_.failFast) {
      proofs.finishIfDone();
    }
    if (hasOwnEngine()) {
      search_.stage("exploration", [&] { return runExploration(); });
    } else {
      search_.report().notes.emplace_back("Exploration and raw messages were left out. They need kfcheck's engine.");
    }
    search_.step("long histories", [&] { campaign.runLongHistories(shareOfTime(0.15)); });
    fuzz();
    proofs.finish();
  }

 private:
  [[nodiscard]] bool hasOwnEngine() const { return search_.target().engine() == EngineKind::Own; }
  [[nodiscard]] bool standsInForEngine() const { return isRelease(search_.target()) && hasOwnEngine(); }

  void runEngine() {
    search_.stage("the release's engine", [&] { return runOnReleaseEngine(search_, options_, corpus_.passing); });
  }

  /// Nothing if the work is counted.
  [[nodiscard]] std::optional<Seconds> shareOfTime(double share) const {
    return options_.time ? std::optional(*options_.time * share) : std::nullopt;
  }

  void compileCorpus() {
    std::vector<Target::Need> needs = Target::Need::ofAll(corpus_.passing);
    std::vector<Target::Need> queues;
    for (Target::Need& need : needs) {
      queues.push_back({need.build});
      // A loose service is the same code for every ring, and a release's objects are not.
      if (!options_.target.defines.contains("MAX_MSG_COUNT") && !search_.target().compilesSlowly()) {
        need.build.ringSlots = kDefaultRingSlots;
      }
    }
    search_.prepare(needs);
    search_.prepare(queues);
  }

  std::string runCorpus() {
    constexpr uint64_t kSchedules = 4;
    const size_t suited = runScenarios(search_, corpus_.passing, kSchedules, options_.seed);
    const size_t dropped = corpus_.passing.size() - suited;
    std::string summary = fmt::format("{} scenarios, {} schedules each", suited, kSchedules);
    summary += dropped != 0 ? fmt::format("; {} more do not suit this build", dropped) : "";
    // The others show that the checks themselves work, which needs the model and its own settings.
    if (search_.target().sources() != nullptr || !options_.target.defines.empty()) {
      return summary;
    }
    for (const Scenario& scenario : corpus_.failing) {
      if (!runTrial(triage_.runner(), scenario, {.schedules = 16}).found(scenario.expect) && !search_.isOver()) {
        search_.report().undecided.push_back(
            fmt::format("{} does not give {}. This is a fault in kfcheck.", scenario.file, scenario.expect));
      }
    }
    return fmt::format("{}; {} that must fail", summary, corpus_.failing.size());
  }

  /// Enough to put every field of the cube headers to the test. Without those, a few show that the model works.
  std::string runCubePrograms() {
    const bool hasHeaders = search_.target().cubeHeaders() != nullptr;
    const uint64_t wanted = hasHeaders ? 2000 : 200;
    uint64_t done = 0;
    for (; done < wanted && !search_.isOver(); ++done) {
      Choices choices(scramble(options_.seed, done));
      triage_.examine(generateCubeScenario(choices, search_.searchSpace().chips()));
    }
    return fmt::format("{} generated{}", done, hasHeaders ? "" : ", on kfcheck's model alone");
  }

  [[nodiscard]] bool changesCubeHeaders() const {
    if (search_.before() == nullptr) {
      return false;
    }
    const auto texts = [](const HeaderFiles& files) {
      return std::pair(files.cubeStructs.value_or(HeaderFile()).text, files.cubeBuffers.value_or(HeaderFile()).text);
    };
    return texts(search_.before()->files()) != texts(search_.target().sources()->files());
  }

  std::string runProperties() {
    constexpr int kTests = 25;
    size_t tested = 0;
    for (const Property& property : allProperties()) {
      if (property.needsGm && !search_.searchSpace().hasGm()) {
        continue;
      }
      ++tested;
      Bench bench{triage_.runner(), search_.searchSpace()};
      const std::optional<std::string> counterexample =
          search_.isOver() ? std::nullopt : falsify(property, bench, options_.seed, kTests);
      // A scenario has a reproducer, and so tells the fault better.
      if (!counterexample || (bench.failing && triage_.examine(*bench.failing) != Triage::Result::Dropped)) {
        continue;
      }
      bool failedBefore = false;
      if (search_.before() != nullptr) {
        Runner old(*search_.before());
        Bench oldBench{old, search_.searchSpace()};
        failedBefore = falsify(property, oldBench, options_.seed, kTests) == counterexample;
      }
      triage_.add({property.check, Subject(property.name),
                   fmt::format("It is not so that {}. {}", property.name, *counterexample)},
                  failedBefore);
    }
    return fmt::format("{} properties, {} tests each", tested, kTests);
  }

  /// Kernels just past the last block, and those of the corpus that break a rule and need nothing more compiled.
  std::string runOutsideRules() {
    constexpr uint64_t kPastLastBlock = 8;
    std::vector<Scenario> scenarios;
    for (uint64_t i = 0; i < kPastLastBlock; ++i) {
      // Only the machine is drawn. The rest of the kernel is the plainest that there is.
      const std::array<uint8_t, 3> machine{0, static_cast<uint8_t>(i % 2), static_cast<uint8_t>(i / 2 % 2 * 3)};
      Choices choices{std::span<const uint8_t>(machine)};
      Scenario& scenario = scenarios.emplace_back(generateScenario(choices, search_.searchSpace()));
      scenario.launch.block = search_.searchSpace().limits(scenario).maxBlocks * (i < kPastLastBlock / 2 ? 1 : 2);
    }
    std::copy_if(corpus_.failing.begin(), corpus_.failing.end(), std::back_inserter(scenarios),
                 [](const Scenario& scenario) {
                   const std::vector<Signature> types = Target::Need::of(scenario).signatures;
                   return !scenario.cube && scenario.defines.empty() &&
                          std::all_of(types.begin(), types.end(), [](const Signature& each) {
                            return std::find(palette().begin(), palette().end(), each) != palette().end();
                          });
                 });
    size_t compared = 0;
    for (Scenario& scenario : scenarios) {
      scenario.seed = scenario.seed.value_or(options_.seed);
      scenario.schedule = scenario.schedule.value_or(nthSchedule(options_.seed, 0));
      compared += !search_.isOver() && triage_.examineOutsideRules(scenario) != Triage::Result::Dropped ? 1 : 0;
    }
    return fmt::format("{} kernels that break a rule, compared with the old code", compared);
  }

  std::string runExploration() {
    std::optional<StandingSetComparison> comparison;
    if (Runner* before = triage_.runnerBefore()) {
      comparison.emplace(
          StandingSetComparison{*before, [&](const Scenario& failing) { triage_.examineBefore(failing); }});
    }
    ExploreOptions limits{.seed = options_.seed, .time = shareOfTime(1.0 / 6)};
    // A release's states merge less, and each costs more to reach.
    limits.memoryBytes =
        options_.time ? limits.memoryBytes : kExplorationBytes / (search_.target().compilesSlowly() ? 8 : 1);
    std::string summary = exploreStandingSet(
        triage_.runner(), corpus_.passing, limits, [&](const Scenario& failing) { triage_.examine(failing); },
        comparison ? &*comparison : nullptr);
    if (comparison && !comparison->lostScenarios.empty()) {
      search_.report().undecided.push_back(
          fmt::format("The search reaches less than on the old code, where it covers every schedule of {}.",
                      fmt::join(comparison->lostScenarios, ", ")));
    }
    return summary;
  }

  void fuzz() {
    // Cube programs have had their stage, and the protocol needs the work more.
    std::vector<const Fuzzer*> fuzzers;
    for (const Fuzzer& fuzzer : allFuzzers()) {
      if (&fuzzer != &fuzzerNamed("cube") && (hasOwnEngine() || &fuzzer != &fuzzerNamed("message")) &&
          fuzzer.suits(search_.searchSpace())) {
        fuzzers.push_back(&fuzzer);
      }
    }
    Campaign& campaign = search_.campaign();
    CorpusFolder inputs({});
    search_.step("fuzzing", [&] {
      if (options_.time) {
        campaign.fuzz(fuzzers, std::max(Seconds(0), *options_.time - Seconds(search_.report().seconds)), inputs);
        return;
      }
      campaign.fuzz(fuzzers, fuzzers.size() + kFuzzedSlicesBeyondOneEach, inputs);
      // What only a new message reaches is for the fuzzer of raw ones, and the rest for whole scenarios.
      std::vector<const Fuzzer*> directed = fuzzers;
      std::erase(directed, &fuzzerNamed("queue"));
      for (int round = 0; round < kRoundsForChangedLines && !search_.isOver() && search_.hasUnexecutedChanges();
           ++round) {
        campaign.fuzz(directed, directed.size(), inputs);
        campaign.generate(kSlicesPerRound);
      }
    });
    if (search_.before() != nullptr && hasOwnEngine()) {
      search_.step("repeated raw messages", [&] { campaign.repeatRawMessages(inputs); });
    }
  }

  const Options& options_;
  Search& search_;
  Triage& triage_;
  Corpus corpus_;
};

}  // namespace

int verifyCommand(const Options& options) {
  Search search(options);
  search.report().searches = true;
  return search.run([&] { Verification(options, search).run(); });
}

}  // namespace kfcheck
