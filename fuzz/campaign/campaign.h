#pragma once

#include <chrono>

#include "fuzz/campaign/corpus_folder.h"
#include "fuzz/campaign/workers.h"
#include "harness/triage/triage.h"

namespace kfcheck {

/// Searches with several workers, and brings what they find to one triage.
class Campaign {
 public:
  using Duration = std::chrono::duration<double>;

  struct Progress {
    std::string_view stage;
    uint64_t cases = 0;
    double casesPerSecond = 0;
    /// Inputs kept because they reached something new.
    size_t inputs = 0;
    Duration left{};
  };
  struct Settings {
    unsigned jobs = 1;
    uint64_t seed = 1;
    bool failFast = false;
    /// Called several times a second.
    std::function<void(const Progress&)> showProgress;
    /// What a worker tells of itself when it ends, and who listens in the parent. Either may be empty.
    std::function<std::string()> lastWords;
    std::function<void(std::string_view)> hearLastWords;
  };

  /// Stages, counts and whatever leaves the result undecided go into the report.
  Campaign(Triage& triage, const Terrain& terrain, Report& report, Settings settings)
      : triage_(triage), terrain_(terrain), report_(report), settings_(std::move(settings)) {}

  /// Scenarios from the seed, with no feedback. The same seed gives the same cases in the same order.
  void generate(Duration budget);
  /// The workers take turns at the fuzzers.
  void fuzz(std::span<const Fuzzer* const> fuzzers, Duration budget, const CorpusFolder& corpus);
  /// Drops the new inputs that add nothing to the others.
  void merge(std::span<const Fuzzer* const> fuzzers, const CorpusFolder& corpus);

  /// Whether it was interrupted, or has failed fast.
  [[nodiscard]] bool isOver() const { return interrupted() || (settings_.failFast && triage_.hasFailure()); }

 private:
  /// One worker's share of a stage.
  struct Stint {
    const Fuzzer* fuzzer;
    Duration length;
    std::function<void(Worker::Link&)> body;
  };
  struct Tally {
    uint64_t cases = 0;
    uint64_t dropped = 0;
    double workerSeconds = 0;
    int killed = 0;
  };
  struct Running;

  /// Returns the tallies by fuzzer.
  std::map<std::string_view, Tally> runStints(std::string_view stage, Duration budget,
                                              const std::function<Stint(uint64_t)>& stint,
                                              const std::function<size_t()>& inputs);
  void receive(char kind, std::string_view text);
  void retire(const Running& running, int status, Tally& tally);
  void tryInput(Worker::Link& link, const Fuzzer& fuzzer, Bytes input, Spectator* spectator, uint64_t casesPerOldRun);
  void leaveIfAsked(Worker::Link& link) const;

  Triage& triage_;
  const Terrain& terrain_;
  Report& report_;
  Settings settings_;
  int faults_ = 0;
  std::string lastWorkerFault_;
};

}  // namespace kfcheck
