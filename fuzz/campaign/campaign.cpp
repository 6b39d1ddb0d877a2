#include "fuzz/campaign/campaign.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <list>
#include <utility>

#include "fuzz/campaign/engine.h"
#include "fuzz/fuzzers/state_feedback.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"

namespace kfcheck {
namespace {

using SteadyClock = std::chrono::steady_clock;

// The kinds of a worker's messages.
constexpr char kGivesNews = 'n';
constexpr char kGaveNewsBefore = 'b';
constexpr char kLastWords = 'w';

/// After this many faults of its own, a campaign has nothing more to offer.
constexpr int kMostFaults = 8;
/// A worker answers between two cases, and the longest case takes a fraction of a second.
constexpr std::chrono::seconds kPatienceWithWorker{60};

std::string describeStatus(int status) {
  return WIFSIGNALED(status) ? fmt::format("died of SIG{}", sigabbrev_np(WTERMSIG(status))) : "failed";
}

}  // namespace

struct Campaign::Running {
  Running(const Stint& stint, SteadyClock::time_point limit)
      : fuzzer(*stint.fuzzer),
        until(std::min(limit, started + std::chrono::duration_cast<SteadyClock::duration>(stint.length))),
        worker(stint.body) {}

  const Fuzzer& fuzzer;
  SteadyClock::time_point started = SteadyClock::now();
  SteadyClock::time_point until;
  Worker worker;
};

void Campaign::leaveIfAsked(Worker::Link& link) const {
  if (link.mustStop()) {
    link.send(kLastWords, settings_.lastWords ? settings_.lastWords() : "");
    Worker::Link::finish();
  }
}

void Campaign::tryInput(Worker::Link& link, const Fuzzer& fuzzer, Bytes input, Spectator* spectator,
                        uint64_t casesPerOldRun) {
  leaveIfAsked(link);
  WorkerSlate& slate = link.slate;
  slate.inputBytes = std::min(input.size(), slate.input.size());
  std::copy_n(input.begin(), slate.inputBytes, slate.input.begin());
  try {
    const Scenario scenario = decodeInput(fuzzer, input, terrain_);
    triage_.runner().countInto(slate.reach);
    const Triage::Result result = triage_.examine(scenario, spectator);
    slate.dropped += result == Triage::Result::Dropped ? 1 : 0;
    if (result == Triage::Result::News) {
      link.send(kGivesNews, printScenario(scenario));
    }
    if (triage_.settings().before != nullptr && casesPerOldRun != 0 && slate.reach.cases % casesPerOldRun == 0 &&
        triage_.examineBefore(scenario) == Triage::Result::News) {
      link.send(kGaveNewsBefore, printScenario(scenario));
    }
  } catch (const std::exception& error) {
    // It must not unwind into libFuzzer.
    link.send(Worker::kFault, error.what());
    _exit(1);
  }
}

void Campaign::receive(char kind, std::string_view text) {
  if (kind == kGivesNews || kind == kGaveNewsBefore) {
    const Reach counted = triage_.runner().reach();
    const Scenario scenario = parseScenario(text, "generated");
    kind == kGivesNews ? triage_.examine(scenario) : triage_.examineBefore(scenario);
    triage_.runner().reach() = counted;
    triage_.saveReproducers();
  } else if (kind == Worker::kFault) {
    lastWorkerFault_ = fmt::format(" ({})", text);
  } else if (settings_.hearLastWords) {
    settings_.hearLastWords(text);
  }
}

void Campaign::retire(const Running& running, int status, Tally& tally) {
  const WorkerSlate& slate = running.worker.slate();
  report_.reach += slate.reach;
  tally.cases += slate.reach.cases;
  tally.dropped += slate.dropped;
  tally.workerSeconds += Duration(SteadyClock::now() - running.started).count();
  if (status == 0) {
    return;
  }
  // Someone else ended it. What it found has been sent, and a new worker takes its place.
  const bool killed = WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM);
  if (killed && ++tally.killed <= kMostFaults) {
    return;
  }
  const std::filesystem::path file = triage_.settings().out / running.fuzzer.name / fmt::format("fault-{}", ++faults_);
  writeFile(file, {reinterpret_cast<const char*>(slate.input.data()), slate.inputBytes});
  report_.undecided.push_back(fmt::format("A worker {}{}. This is a fault in kfcheck, not a finding. Its input is {}.",
                                          describeStatus(status), std::exchange(lastWorkerFault_, {}), file.string()));
}

std::map<std::string_view, Campaign::Tally> Campaign::runStints(std::string_view stage, Duration budget,
                                                                const std::function<Stint(uint64_t)>& stint,
                                                                const std::function<size_t()>& inputs) {
  const SteadyClock::time_point start = SteadyClock::now();
  const SteadyClock::time_point end = start + std::chrono::duration_cast<SteadyClock::duration>(budget);
  std::map<std::string_view, Tally> tallies;
  std::list<Running> running;
  const uint64_t casesBefore = report_.reach.cases;
  uint64_t started = 0;
  for (SteadyClock::time_point now = start, nextWord = start;
       (now < end && !isOver() && faults_ < kMostFaults) || !running.empty(); now = SteadyClock::now()) {
    while (running.size() < settings_.jobs && now < end && !isOver() && faults_ < kMostFaults) {
      running.emplace_back(stint(started++), end);
    }
    std::vector<pollfd> pipes;
    uint64_t cases = 0;
    for (Running& each : running) {
      if (now >= each.until || isOver()) {
        each.worker.askToStop();
      }
      pipes.push_back({each.worker.descriptor(), POLLIN, 0});
      cases += each.worker.slate().reach.cases;
    }
    for (const auto& [fuzzer, tally] : tallies) {
      cases += tally.cases;
    }
    if (now >= nextWord && settings_.showProgress) {
      nextWord = now + std::chrono::milliseconds(500);
      settings_.showProgress({stage, casesBefore + cases,
                              static_cast<double>(cases) / std::max(1e-3, Duration(now - start).count()), inputs(),
                              end - now});
    }
    poll(pipes.data(), pipes.size(), 20);
    running.remove_if([&](Running& each) {
      std::optional<int> status = each.worker.drain([&](char kind, std::string_view text) { receive(kind, text); });
      if (!status && now > each.until + kPatienceWithWorker) {
        lastWorkerFault_ = " (it did not answer)";
        status = W_EXITCODE(1, 0);
      }
      if (status) {
        retire(each, *status, tallies[each.fuzzer.name]);
      }
      return status.has_value();
    });
  }
  report_.seconds += Duration(SteadyClock::now() - start).count();
  return tallies;
}

void Campaign::generate(Duration budget) {
  // The old headers get a share of the cases too, which shows what the change repaired.
  constexpr uint64_t kCasesPerOldRun = 4;
  const Fuzzer& fuzzer = fuzzerNamed("scenario");
  const auto stint = [&](uint64_t number) {
    return Stint{&fuzzer, budget, [this, &fuzzer, number](Worker::Link& link) {
                   std::vector<uint64_t> words(fuzzer.maxBytes / sizeof(uint64_t));
                   for (uint64_t state = scramble(settings_.seed, number);;) {
                     std::generate(words.begin(), words.end(), [&] { return scramble(state++); });
                     tryInput(link, fuzzer, {reinterpret_cast<const uint8_t*>(words.data()), fuzzer.maxBytes}, nullptr,
                              kCasesPerOldRun);
                   }
                 }};
  };
  for (const auto& [name, tally] : runStints("generated scenarios", budget, stint, [] { return 0; })) {
    report_.stages.push_back(
        {"generated scenarios",
         fmt::format("{} cases; {} more broke a rule and were dropped", tally.cases, tally.dropped),
         tally.workerSeconds / settings_.jobs});
  }
}

void Campaign::fuzz(std::span<const Fuzzer* const> fuzzers, Duration budget, const CorpusFolder& corpus) {
  // Whole scenarios reach the most, so that fuzzer gets every other turn.
  std::vector<const Fuzzer*> rota;
  const bool hasScenario = std::find(fuzzers.begin(), fuzzers.end(), &fuzzerNamed("scenario")) != fuzzers.end();
  for (const Fuzzer* fuzzer : fuzzers) {
    if (hasScenario && fuzzers.size() > 1 && fuzzer->name != "scenario") {
      rota.push_back(&fuzzerNamed("scenario"));
    }
    if (fuzzer->name != "scenario" || fuzzers.size() == 1) {
      rota.push_back(fuzzer);
    }
  }
  // Each stint starts by running the corpus, and ends before its memory can grow.
  constexpr Duration kLongestStint{120};
  const Duration round = budget / static_cast<double>(ceilDiv<size_t>(rota.size(), settings_.jobs));
  const Duration length = round / std::ceil(round / kLongestStint);
  const auto stint = [&](uint64_t number) {
    const Fuzzer& fuzzer = *rota[number % rota.size()];
    return Stint{&fuzzer, length, [this, &fuzzer, &corpus, number](Worker::Link& link) {
                   StateFeedback feedback;
                   runLibFuzzer(fuzzer, corpus.inputsOf(fuzzer), corpus.scratch(), scramble(settings_.seed, number),
                                [&](Bytes input) { tryInput(link, fuzzer, input, &feedback, 32); });
                 }};
  };
  const auto inputs = [&] {
    size_t count = 0;
    for (const Fuzzer* fuzzer : fuzzers) {
      count += corpus.count(*fuzzer);
    }
    return count;
  };
  for (const auto& [name, tally] : runStints("fuzzing", budget, stint, inputs)) {
    report_.stages.push_back(
        {fmt::format("fuzzer {}", name),
         fmt::format("{} cases, {:.0f} a second for each worker; {} inputs reached something new{}", tally.cases,
                     static_cast<double>(tally.cases) / tally.workerSeconds, corpus.count(fuzzerNamed(name)),
                     tally.killed != 0 ? fmt::format("; {} killed workers were replaced", tally.killed) : ""),
         tally.workerSeconds / settings_.jobs});
  }
}

void Campaign::merge(std::span<const Fuzzer* const> fuzzers, const CorpusFolder& corpus) {
  if (!corpus.isKept() || faults_ != 0) {
    return;
  }
  const SteadyClock::time_point start = SteadyClock::now();
  // Merging is housekeeping, and must not outlast the search. What it has not come to is kept.
  const Duration allowance(std::max(1.0, report_.seconds / 10));
  Runner& runner = triage_.runner();
  const Reach counted = runner.reach();
  size_t features = 0;
  size_t kept = 0;
  for (const Fuzzer* fuzzer : fuzzers) {
    FeatureSet reached;
    StateFeedback feedback;
    corpus.prune(*fuzzer, [&](Bytes input) {
      if (isOver() || SteadyClock::now() - start > allowance) {
        return false;
      }
      FeatureSet::clearCounters();
      triage_.examine(decodeInput(*fuzzer, input, terrain_), &feedback);
      return !reached.absorbCounters();
    });
    features += reached.size();
    kept += corpus.count(*fuzzer);
  }
  runner.reach() = counted;
  report_.stages.push_back({"corpus merge",
                            fmt::format("{} inputs kept, of which those tried reach {} features", kept, features),
                            Duration(SteadyClock::now() - start).count()});
}

}  // namespace kfcheck
