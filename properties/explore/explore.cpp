#include "properties/explore/explore.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/interrupt.h"
#include "properties/explore/cheapest_paths.h"
#include "properties/explore/fair_cycle.h"
#include "properties/explore/graph_search.h"
#include "properties/explore/simple_schedule.h"

namespace kfcheck {
namespace {

using Stop = Exploration::Stop;

class Explorer {
 public:
  Explorer(Runner& runner, const Case& prepared, const ExploreOptions& options)
      : runner_(runner), prepared_(prepared), options_(options), search_(runner, prepared, options) {}

  Exploration run() {
    result_.stop = searchUntilStopped();
    if (result_.stop != Stop::Complete) {
      noteBound();
    }
    takeStock();
    result_.finalStates = search_.finalStates();
    const Reach reached = runner_.reach();
    explainFindings();
    runner_.reach() = reached;
    return result_;
  }

 private:
  /// A search in the order of pre-emptions always has a bound to show, but a free one needs far fewer runs. So after
  /// the first two bounds, the free one gets half of the time and of the memory in which to finish.
  [[nodiscard]] int budget() {
    const bool isEarly = search_.graph().bytes() < options_.memoryBytes / 2 &&
                         (!options_.time || result_.seconds < options_.time->count() / 2);
    if (!result_.completedBound) {
      return 0;
    }
    return isEarly && result_.completedBound > 0 ? StateGraph::kUnbounded
                                                 : std::min(*result_.completedBound + 1, StateGraph::kUnbounded);
  }

  /// Returns whether any move is still open.
  bool noteBound() {
    const std::optional<int> cheapest = cheapestOpenMove(search_.graph());
    result_.completedBound = cheapest.value_or(0) > 0 ? std::optional(*cheapest - 1) : std::nullopt;
    return cheapest.has_value();
  }

  Stop searchUntilStopped() {
    for (;;) {
      if (!search_.runOnce(budget())) {
        if (!noteBound()) {
          return Stop::Complete;
        }
        search_.graph().forgetDeadEnds();
        continue;
      }
      ++result_.runs;
      if (search_.restartIfMistaken()) {
        result_.completedBound.reset();
      }
      if (const std::optional<Stop> stop = reasonToStop()) {
        return *stop == Stop::FoundError && search_.graph().states() != 0 && !noteBound() ? Stop::Complete : *stop;
      }
    }
  }

  std::optional<Stop> reasonToStop() {
    takeStock();
    if (options_.progress && result_.seconds >= nextProgress_) {
      nextProgress_ = result_.seconds + 1;
      options_.progress(result_);
    }
    const std::vector<Sighting>& sightings = search_.sightings();
    if (!firstError_ &&
        std::any_of(sightings.begin(), sightings.end(), [](const Sighting& each) { return each.finding.isError(); })) {
      firstError_ = search_.movesMade();
    }
    if (search_.gap()) {
      return search_.gap();
    }
    if (firstError_ && options_.movesAfterError && search_.movesMade() - *firstError_ >= *options_.movesAfterError) {
      return Stop::FoundError;
    }
    if (wasInterrupted()) {
      return Stop::Interrupted;
    }
    if (options_.time && result_.seconds >= options_.time->count()) {
      return Stop::OutOfTime;
    }
    return search_.graph().bytes() >= options_.memoryBytes ? std::optional(Stop::OutOfMemory) : std::nullopt;
  }

  void takeStock() {
    result_.states = search_.graph().states();
    result_.transitions = search_.graph().transitions();
    result_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  void explainFindings() {
    std::vector<Sighting> sightings = search_.sightings();
    std::stable_partition(sightings.begin(), sightings.end(),
                          [](const Sighting& each) { return each.finding.isError(); });
    if (const std::optional<FairCycle> cycle = findFairCycle(search_.graph())) {
      keep({.schedule = {.moves = cheapestPath(search_.graph(), cycle->entry),
                         .loop = cycle->moves,
                         .splitPosts = options_.splitPosts}});
      const auto isEndless = [](const auto& entry) { return entry.first.starts_with(name(Check::LivenessLivelock)); };
      result_.stop = std::any_of(told_.begin(), told_.end(), isEndless) ? result_.stop : Stop::HiddenState;
    }
    for (Sighting& sighting : sightings) {
      sighting.finding.code = runner_.target().locate(sighting.finding.site);
      if (isTold(sighting.finding)) {
        continue;
      }
      const Schedule found{
          .moves = sighting.state != StateId::None ? cheapestPath(search_.graph(), sighting.state) : sighting.moves,
          .splitPosts = options_.splitPosts};
      keep(simplifySchedule(runner_, prepared_, dataSeed(), found, sighting.finding));
      if (!isTold(sighting.finding)) {
        keep({.schedule = {.moves = sighting.moves, .splitPosts = options_.splitPosts}});
      }
      result_.stop = isTold(sighting.finding) ? result_.stop : Stop::HiddenState;
    }
  }

  /// What is reported is what the schedule gives when `run` replays it.
  void keep(FailingSchedule counterexample) {
    for (const Finding& finding : runner_.run(prepared_, dataSeed(), counterexample.schedule).findings) {
      if (!isTold(finding)) {
        told_[finding.identity()] = finding.severity;
        counterexample.findings.push_back(finding);
      }
    }
    if (!counterexample.findings.empty()) {
      result_.counterexamples.push_back(std::move(counterexample));
    }
  }

  /// In a scenario with raw messages the runner lowers severities, so there a warning tells of an error.
  [[nodiscard]] bool isTold(const Finding& finding) const {
    const auto told = told_.find(finding.identity());
    return told != told_.end() && (told->second >= finding.severity || prepared_.scenario.postsRawMessages());
  }
  [[nodiscard]] uint64_t dataSeed() const { return prepared_.scenario.seed.value_or(options_.seed); }

  Runner& runner_;
  const Case& prepared_;
  const ExploreOptions& options_;
  GraphSearch search_;
  Exploration result_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double nextProgress_ = 1;
  /// The moves made by then.
  std::optional<uint64_t> firstError_;
  /// By identity.
  std::map<std::string, Severity> told_;
};

class FinalStateReader : public Spectator, private MemoryObserver {
 public:
  void begin(const Watched& watched, Checkers& /*checkers*/) override {
    memory.beginRun(watched.machine.memory());
    watched.machine.memory().observe(this);
  }
  void end(const Watched& watched, Checkers& /*checkers*/) override {
    watched.machine.memory().observe(nullptr);
    memory.settle();
    findings = digestOf(watched.findings);
  }

  MemoryDigest memory;
  Digest findings;

 private:
  void onRead(Range /*range*/) override {}
  void onWrite(Range range) override { memory.noteWrite(range); }
};

}  // namespace

Digest finalStateOf(Runner& runner, const Case& prepared, uint64_t dataSeed, const Schedule& schedule) {
  FinalStateReader reader;
  const Ending ending = runner.run(prepared, dataSeed, schedule, &reader).ending;
  return finalState(ending, reader.findings, reader.memory.whole());
}

std::string Exploration::summary() const {
  const std::string size = fmt::format("{} states, {} transitions, {} final state{}", states, transitions,
                                       finalStates.size(), finalStates.size() == 1 ? "" : "s");
  if (stop == Stop::Complete) {
    return "every schedule, with any number of pre-emptions and evictions; " + size;
  }
  constexpr std::array<std::string_view, ordinal(Stop::HiddenState) + 1> kReasons{
      "",
      "stopped after an error",
      "out of time",
      "out of memory",
      "interrupted",
      "a run is too long to explore",
      "the target keeps state that the search cannot see"};
  const std::string bound = completedBound && stop != Stop::HiddenState
                                ? fmt::format("every schedule with up to {} pre-emption{} is covered", *completedBound,
                                              *completedBound == 1 ? "" : "s")
                                : "no pre-emption bound was completed";
  return fmt::format("{}; {}; {}", kReasons[ordinal(stop)], bound, size);
}

Exploration explore(Runner& runner, const Case& prepared, const ExploreOptions& options) {
  return Explorer(runner, prepared, options).run();
}

}  // namespace kfcheck
