#pragma once

#include <variant>

#include "fuzz/campaign/corpus_folder.h"
#include "fuzz/campaign/slices.h"
#include "harness/triage/triage.h"

namespace kfcheck {

/// Searches with several workers, and brings what they find to one triage.
class Campaign {
 public:
  struct Progress {
    std::string_view stage;
    uint64_t cases = 0;
    double casesPerSecond = 0;
    /// Inputs kept because they reached something new.
    size_t inputs = 0;
    /// Absent if the work is counted.
    std::optional<Seconds> left;
  };
  struct Settings {
    unsigned jobs = 1;
    uint64_t seed = 1;
    bool failFast = false;
    /// Called several times a second.
    std::function<void(const Progress&)> showProgress;
    /// Of generated scenarios, and of a counted slice of fuzzing.
    uint64_t casesPerSlice = 500;
    Effort effortPerSlice = kEffortOfASecond;
  };

  /// A number of slices, whose cases depend on the seed alone, or a time.
  using Budget = std::variant<uint64_t, Seconds>;

  /// Stages, counts, coverage and whatever leaves the result undecided go into the report.
  Campaign(Triage& triage, const SearchSpace& searchSpace, Report& report, Settings settings)
      : triage_(triage), searchSpace_(searchSpace), report_(report), settings_(std::move(settings)) {}

  /// Scenarios from the seed, with no feedback. A second call goes on with new ones.
  void generate(Budget budget, std::string_view stage = "generated scenarios");
  void runLongHistories(std::optional<Seconds> time);
  /// The slices take turns at the fuzzers.
  void fuzz(std::span<const Fuzzer* const> fuzzers, Budget budget, CorpusFolder& corpus);
  /// Posts the messages of each input of the fuzzer `message` over and over. A handler that reads a stale line can show
  /// it only in a slot that it has read before, which a few messages seldom reach.
  void repeatRawMessages(const CorpusFolder& corpus);
  /// Drops the new inputs that add nothing to the others.
  void merge(std::span<const Fuzzer* const> fuzzers, CorpusFolder& corpus);

  /// Whether it was interrupted, or has failed fast.
  [[nodiscard]] bool isOver() const;

 private:
  struct Tally {
    uint64_t cases = 0;
    uint64_t dropped = 0;
    Seconds time{};
    int killed = 0;
  };

  // In the parent.

  /// The plan needs its limits and its slices. `corpus` may be null.
  void runStage(std::string_view stage, SlicePlan plan, CorpusFolder* corpus);
  void takeIn(const FinishedSlice& slice, CorpusFolder* corpus);
  void examineAgain(const WorkerMessage& message);
  void noteFault(const FinishedSlice& slice);
  /// Adds the stage, or brings it up to date.
  void reportStage(const std::string& stage, std::string_view slices, const std::string& summary);

  // In a worker.

  /// Returns whether the worker may go on.
  bool examine(Worker& worker, const Scenario& scenario, Spectator* spectator, bool alsoOnOldCode);
  void fuzzSlice(Worker& worker, const Fuzzer& fuzzer, const CorpusFolder& corpus, uint64_t seed, Effort effort,
                 bool outlastsReplay);
  void sendCoverage(const Worker& worker) const;

  Triage& triage_;
  const SearchSpace& searchSpace_;
  Report& report_;
  Settings settings_;
  /// By the name of the slices.
  std::map<std::string_view, Tally> tallies_;
  uint64_t generatedSlices_ = 0;
  uint64_t fuzzedSlices_ = 0;
  int faults_ = 0;
};

}  // namespace kfcheck
