#include "fuzz/campaign/campaign.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "fuzz/campaign/engine.h"
#include "fuzz/campaign/feature_set.h"
#include "fuzz/campaign/fuzzer_turns.h"
#include "fuzz/fuzzers/state_feedback.h"
#include "harness/foreign/source_target.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "properties/generate/long_history.h"

namespace kfcheck {
namespace {

using StageClock = std::chrono::steady_clock;

constexpr std::string_view kGenerated = "generated scenarios";
constexpr std::string_view kLongHistories = "long histories";
constexpr std::string_view kRepeatedMessages = "repeated raw messages";

/// After this many faults of its own, a campaign has nothing more to offer.
constexpr int kMostFaults = 8;
/// Counted work must not depend on --jobs, so no more workers than this share it.
constexpr size_t kCountedWindow = 16;

SlicePlan planFor(const Campaign::Budget& budget, unsigned jobs) {
  if (const auto* count = std::get_if<uint64_t>(&budget)) {
    return {.count = *count, .window = kCountedWindow};
  }
  return {.time = std::get<Seconds>(budget), .window = 2 * size_t{jobs} - 1};
}

void holdInput(WorkerState& state, Bytes input) {
  state.inputBytes = std::min(input.size(), state.input.size());
  std::copy_n(input.begin(), state.inputBytes, state.input.begin());
}

/// With one turn more than the ring has slots, each message comes to lie in a slot where it has been before.
Scenario repeatedRoundTheRing(Scenario scenario, const SearchSpace& searchSpace) {
  const int64_t turns = int64_t{searchSpace.limits(scenario).ringSlots} + 1;
  for (Program& program : scenario.programs) {
    if (!program.empty()) {
      program = {Statement{.kind = Statement::Kind::Repeat, .to = Expr::constant(turns), .body = program}};
    }
  }
  return scenario;
}

}  // namespace

bool Campaign::isOver() const { return wasInterrupted() || (settings_.failFast && triage_.hasFailure()); }

bool Campaign::examine(Worker& worker, const Scenario& scenario, Spectator* spectator, bool alsoOnOldCode) {
  WorkerState& state = worker.state();
  triage_.runner().countInto(state.reach);
  const auto sendNews = [&](WorkerMessage::Kind kind) {
    worker.send({kind, fmt::format("{}", fmt::join(triage_.lastNews(), "\n")), printScenario(scenario)});
  };
  const Triage::Result result = triage_.examine(scenario, spectator);
  state.dropped += result == Triage::Result::Dropped ? 1 : 0;
  if (result == Triage::Result::News) {
    sendNews(WorkerMessage::Kind::News);
    triage_.saveReproducers();
    state.hasFailed = isOver();
  }
  if (alsoOnOldCode && triage_.settings().before != nullptr &&
      triage_.examineBefore(scenario) == Triage::Result::News) {
    sendNews(WorkerMessage::Kind::NewsOfOldCode);
  }
  return !state.mustStop && !state.hasFailed;
}

void Campaign::sendCoverage(const Worker& worker) const {
  SourceTarget* sources = triage_.runner().target().sources();
  if (sources == nullptr) {
    return;
  }
  for (const auto& [file, lines] : sources->coverage()) {
    std::string executed;
    for (const auto& [line, wasExecuted] : lines) {
      executed += wasExecuted ? fmt::format("{} ", line) : "";
    }
    worker.send({WorkerMessage::Kind::Coverage, file, executed});
  }
}

void Campaign::examineAgain(const WorkerMessage& message) {
  std::istringstream names(message.label);
  bool isKnown = true;
  for (std::string news; std::getline(names, news);) {
    isKnown = isKnown && triage_.knows(news);
  }
  if (isKnown) {
    return;
  }
  const Reach counted = triage_.runner().reach();
  const Scenario scenario = parseScenario(message.text, "generated");
  if (message.kind == WorkerMessage::Kind::News) {
    triage_.examine(scenario);
  } else {
    triage_.examineBefore(scenario);
  }
  triage_.runner().reach() = counted;
}

void Campaign::noteFault(const FinishedSlice& slice) {
  std::string where;
  ++faults_;
  if (slice.state.inputBytes != 0) {
    const std::filesystem::path file = triage_.settings().out / (slice.name == kGenerated ? "scenario" : slice.name) /
                                       fmt::format("fault-{}", faults_);
    try {
      writeFile(file, {reinterpret_cast<const char*>(slice.state.input.data()), slice.state.inputBytes});
      where = fmt::format(" Its input is {}.", file.string());
    } catch (const InputError& error) {
      where = fmt::format(" Its input could not be saved: {}", error.what());
    }
  }
  report_.undecided.push_back(fmt::format("A worker failed ({}: {}). This is a fault in kfcheck, not a finding.{}",
                                          slice.name, slice.fault, where));
}

void Campaign::takeIn(const FinishedSlice& slice, CorpusFolder* corpus) {
  for (const WorkerMessage& message : slice.messages) {
    switch (message.kind) {
      case WorkerMessage::Kind::News:
      case WorkerMessage::Kind::NewsOfOldCode:
        examineAgain(message);
        break;
      case WorkerMessage::Kind::Input:
        corpus->add(fuzzerNamed(slice.name), {message.label, message.text});
        break;
      case WorkerMessage::Kind::Coverage: {
        std::istringstream lines(message.text);
        for (int line = 0; lines >> line;) {
          report_.sources.coverage[message.label][line] = true;
        }
        break;
      }
    }
  }
  triage_.saveReproducers();
  Tally& tally = tallies_[slice.name];
  report_.reach += slice.state.reach;
  tally.cases += slice.state.reach.cases;
  tally.dropped += slice.state.dropped;
  tally.time += slice.time;
  tally.killed += slice.wasKilled ? 1 : 0;
  if (!slice.fault.empty()) {
    noteFault(slice);
  }
}

void Campaign::runStage(std::string_view stage, SlicePlan plan, CorpusFolder* corpus) {
  const StageClock::time_point start = StageClock::now();
  const uint64_t casesBefore = report_.reach.cases;
  plan.jobs = settings_.jobs;
  plan.isOver = [&] { return isOver() || faults_ >= kMostFaults; };
  plan.takeIn = [&, alsoTakeIn = plan.takeIn](const FinishedSlice& slice) {
    takeIn(slice, corpus);
    if (alsoTakeIn) {
      alsoTakeIn(slice);
    }
  };
  plan.preview = [&](std::string_view fuzzer, const WorkerMessage& message) {
    if (message.kind == WorkerMessage::Kind::Input) {
      corpus->save(fuzzerNamed(fuzzer), {message.label, message.text});
    }
  };
  plan.tick = [&](uint64_t pendingCases) {
    const Seconds spent = StageClock::now() - start;
    Progress progress{stage, report_.reach.cases + pendingCases};
    progress.casesPerSecond = static_cast<double>(progress.cases - casesBefore) / std::max(1e-3, spent.count());
    progress.left = plan.time ? std::optional(*plan.time - spent) : std::nullopt;
    for (const Fuzzer& fuzzer : corpus != nullptr ? allFuzzers() : std::span<const Fuzzer>()) {
      progress.inputs += corpus->inputsOf(fuzzer).size();
    }
    if (settings_.showProgress) {
      settings_.showProgress(progress);
    }
  };
  runSlices(plan);
  report_.seconds += Seconds(StageClock::now() - start).count();
}

void Campaign::reportStage(const std::string& stage, std::string_view slices, const std::string& summary) {
  const Tally& tally = tallies_[slices];
  const Stage latest{
      stage, summary + (tally.killed != 0 ? fmt::format("; {} killed workers were replaced", tally.killed) : ""),
      tally.time.count() / settings_.jobs};
  const auto earlier =
      std::find_if(report_.stages.begin(), report_.stages.end(), [&](const Stage& each) { return each.name == stage; });
  (earlier != report_.stages.end() ? *earlier : report_.stages.emplace_back()) = latest;
}

void Campaign::generate(Budget budget, std::string_view stage) {
  // The old code gets a share of the cases too, which shows what the change repaired.
  constexpr uint64_t kCasesPerOldRun = 7;
  SlicePlan plan = planFor(budget, settings_.jobs);
  plan.slice = [&](uint64_t /*number*/) {
    const bool takesVariants = generatedSlices_ % 3 == 1 && fuzzerNamed("variant").suits(searchSpace_);
    const Fuzzer& fuzzer = fuzzerNamed(takesVariants ? "variant" : "scenario");
    const uint64_t first = settings_.casesPerSlice * generatedSlices_++;
    return Slice{kGenerated, [this, &fuzzer, first](Worker& worker) {
                   std::vector<uint64_t> words(fuzzer.maxBytes / sizeof(uint64_t));
                   const Bytes input{reinterpret_cast<const uint8_t*>(words.data()), fuzzer.maxBytes};
                   for (uint64_t number = first; number < first + settings_.casesPerSlice; ++number) {
                     uint64_t state = scramble(settings_.seed, number);
                     std::generate(words.begin(), words.end(), [&] { return scramble(state++); });
                     holdInput(worker.state(), input);
                     Scenario scenario = decodeInput(fuzzer, input, searchSpace_);
                     // As in the device build, where the conditions of assertions are not evaluated.
                     scenario.schedule->assertions = number % 4 != 3;
                     if (!examine(worker, scenario, nullptr, number % kCasesPerOldRun == 0)) {
                       break;
                     }
                   }
                   sendCoverage(worker);
                 }};
  };
  runStage(stage, plan, nullptr);
  const Tally& tally = tallies_[kGenerated];
  reportStage(std::string(stage), kGenerated,
              fmt::format("{} cases; {} more broke a rule and were dropped", tally.cases, tally.dropped));
}

void Campaign::runLongHistories(std::optional<Seconds> time) {
  const std::vector<Scenario> histories = generateLongHistories(settings_.seed, searchSpace_);
  // The first is as long as all the others together.
  const std::array parts{std::span(histories).first(1), std::span(histories).subspan(1)};
  SlicePlan plan{.count = parts.size(), .time = time, .window = kCountedWindow};
  plan.slice = [&](uint64_t number) {
    return Slice{kLongHistories, [this, part = parts[number]](Worker& worker) {
                   for (const Scenario& history : part) {
                     if (!examine(worker, history, nullptr, false)) {
                       break;
                     }
                   }
                   sendCoverage(worker);
                 }};
  };
  runStage(kLongHistories, plan, nullptr);
  reportStage(std::string(kLongHistories), kLongHistories,
              fmt::format("{} of {} cases, with {} to {} runs on one object", tallies_[kLongHistories].cases,
                          histories.size(), kRunsOfLongHistory, kRunsOfLongestHistory));
}

void Campaign::fuzzSlice(Worker& worker, const Fuzzer& fuzzer, const CorpusFolder& corpus, uint64_t seed, Effort effort,
                         bool outlastsReplay) {
  constexpr uint64_t kCasesPerOldRun = 32;
  const Effort start = triage_.effort();
  Effort end = start + effort;
  uint64_t tried = 0;
  StateFeedback feedback;
  const auto callsSoFar = [&calls = worker.state().reach.calls] {
    return static_cast<int64_t>(std::accumulate(calls.begin(), calls.end(), uint64_t{0}));
  };
  const auto tryInput = [&](Bytes input, bool isReplay) {
    holdInput(worker.state(), input);
    const Effort before = triage_.effort();
    const int64_t callsBefore = callsSoFar();
    const bool goesOn =
        examine(worker, decodeInput(fuzzer, input, searchSpace_), &feedback, ++tried % kCasesPerOldRun == 0);
    if (isReplay) {
      const Effort replayed = triage_.effort() - start;
      end = triage_.effort() + std::max(effort, outlastsReplay ? 3 * replayed : 0);
    }
    return TriedInput{triage_.effort() - before, triage_.costOfLastCase(), callsSoFar() - callsBefore,
                      goesOn && triage_.effort() < end};
  };
  fuzzFrom(fuzzer, corpus.inputsOf(fuzzer), seed, tryInput, [&](const CorpusFolder::Input& input) {
    worker.send({WorkerMessage::Kind::Input, input.name, input.bytes});
  });
  worker.state().overrun = std::max<Effort>(0, triage_.effort() - start - effort);
  sendCoverage(worker);
}

void Campaign::fuzz(std::span<const Fuzzer* const> fuzzers, Budget budget, CorpusFolder& corpus) {
  SlicePlan plan = planFor(budget, settings_.jobs);
  const bool isCounted = plan.count.has_value();
  FuzzerTurns turns(fuzzers);
  plan.slice = [&](uint64_t number) {
    const FuzzerTurns::Turn turn =
        isCounted ? FuzzerTurns::Turn{fuzzers[number % fuzzers.size()], settings_.effortPerSlice} : turns.next();
    const uint64_t seed = scramble(settings_.seed, fuzzedSlices_++);
    return Slice{turn.fuzzer->name, [=, this, &corpus](Worker& worker) {
                   fuzzSlice(worker, *turn.fuzzer, corpus, seed, turn.effort, !isCounted && !turn.isFirst);
                 }};
  };
  plan.takeIn = [&](const FinishedSlice& slice) { turns.charge(fuzzerNamed(slice.name), slice.state.overrun); };
  runStage("fuzzing", plan, &corpus);
  std::vector<std::string_view> idle;
  for (const Fuzzer* fuzzer : fuzzers) {
    if (const Tally& tally = tallies_[fuzzer->name]; tally.time.count() > 0) {
      reportStage(fmt::format("fuzzer {}", fuzzer->name), fuzzer->name,
                  fmt::format("{} cases, {:.0f} a second for each worker; {} inputs reached something new", tally.cases,
                              static_cast<double>(tally.cases) / tally.time.count(), corpus.inputsOf(*fuzzer).size()));
    } else {
      idle.push_back(fuzzer->name);
    }
  }
  if (!idle.empty() && !isOver()) {
    report_.notes.push_back(
        fmt::format("The time ran out before these fuzzers had a turn: {}.", fmt::join(idle, ", ")));
  }
}

void Campaign::repeatRawMessages(const CorpusFolder& corpus) {
  const Fuzzer& fuzzer = fuzzerNamed("message");
  const std::vector<CorpusFolder::Input>& inputs = corpus.inputsOf(fuzzer);
  if (inputs.empty()) {
    return;
  }
  SlicePlan plan = planFor(ceilDiv<uint64_t>(inputs.size(), settings_.casesPerSlice), settings_.jobs);
  plan.slice = [&](uint64_t number) {
    const std::span rest = std::span(inputs).subspan(number * settings_.casesPerSlice);
    const std::span part = rest.first(std::min<size_t>(rest.size(), settings_.casesPerSlice));
    return Slice{kRepeatedMessages, [this, &fuzzer, part](Worker& worker) {
                   for (const CorpusFolder::Input& input : part) {
                     const Scenario once = decodeInput(fuzzer, asBytes(input.bytes), searchSpace_);
                     if (!examine(worker, repeatedRoundTheRing(once, searchSpace_), nullptr, false)) {
                       break;
                     }
                   }
                   sendCoverage(worker);
                 }};
  };
  runStage(kRepeatedMessages, plan, nullptr);
  reportStage(std::string(kRepeatedMessages), kRepeatedMessages,
              fmt::format("{} cases, each for more than a lap of the ring", tallies_[kRepeatedMessages].cases));
}

void Campaign::merge(std::span<const Fuzzer* const> fuzzers, CorpusFolder& corpus) {
  if (!corpus.isKept() || faults_ != 0) {
    return;
  }
  const StageClock::time_point start = StageClock::now();
  // Merging is housekeeping, and must not outlast the search. What it has not come to is kept.
  const Seconds allowance(std::max(1.0, report_.seconds / 10));
  Runner runner(triage_.runner().target());
  size_t features = 0;
  size_t kept = 0;
  for (const Fuzzer* fuzzer : fuzzers) {
    FeatureSet reached;
    StateFeedback feedback;
    corpus.prune(*fuzzer, [&](Bytes input) {
      if (isOver() || StageClock::now() - start > allowance) {
        return false;
      }
      FeatureSet::clearCounters();
      try {
        const Scenario scenario = decodeInput(*fuzzer, input, searchSpace_);
        if (const Case prepared = runner.prepare(scenario); prepared.keepsTheRules()) {
          runner.run(prepared, *scenario.seed, *scenario.schedule, &feedback);
        }
      } catch (const InputError&) {   // It reaches nothing.
      } catch (const NotModelled&) {  // The worker that found it has said so.
      }
      return !reached.absorbCounters();
    });
    features += reached.size();
    kept += corpus.inputsOf(*fuzzer).size();
  }
  report_.stages.push_back({"corpus merge",
                            fmt::format("{} inputs kept, of which those tried reach {} features", kept, features),
                            Seconds(StageClock::now() - start).count()});
}

}  // namespace kfcheck
