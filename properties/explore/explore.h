// Every schedule of one scenario, through the same runner and checkers as any other run.
#pragma once

#include <chrono>
#include <set>

#include "harness/sim/runner.h"
#include "properties/explore/digest.h"

namespace kfcheck {

struct Exploration;

/// The search's reductions. Switching them off gives a brute-force search to compare with.
struct Reductions {
  /// Tries only one order of moves that commute, and only the evictions that a core could notice.
  bool reduces = true;
  /// Takes states for equal that differ only in past polls, and in the order in which the rings were served.
  bool forgets = true;
};

struct ExploreOptions {
  /// Of the test data, unless the scenario has its own.
  uint64_t seed = 1;
  /// The bytes of each piece of a post, or 0 if posts land all at once.
  uint32_t splitPosts = 0;
  std::optional<std::chrono::duration<double>> time;
  /// For the state graph, at about 180 bytes a state.
  uint64_t memoryBytes = 2 * kKiB * kKiB * kKiB;
  /// How long to look for more after the first error. The default is about half a second. Nothing for no limit.
  std::optional<uint64_t> movesAfterError = 300'000;
  Reductions reductions;
  /// As in RunSettings. Without it, each turn of a spin that counts is a new state.
  bool cutsCountsShort = false;
  /// Checks each move that is made again against the graph, at about twice the time.
  bool audits = false;
  /// Called about once a second.
  std::function<void(const Exploration&)> progress;
};

struct FailingSchedule {
  Schedule schedule;
  int preemptions = 0;
  /// Those of its findings that no earlier counterexample has.
  std::vector<Finding> findings;
};

struct Exploration {
  enum class Stop : uint8_t {
    Complete,
    FoundError,
    OutOfTime,
    OutOfMemory,
    Interrupted,
    /// A run went on without ever repeating a state.
    TooDeep,
    /// Two states with one digest behaved differently.
    HiddenState,
  };

  Stop stop = Stop::Complete;
  /// Short of a complete search: every schedule with up to this many pre-emptions is covered.
  std::optional<int> completedBound;
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t runs = 0;
  double seconds = 0;
  /// Each stands for an ending, the contents of memory and the findings.
  std::set<Digest> finalStates;
  /// Errors first.
  std::vector<FailingSchedule> counterexamples;

  /// What was covered, within which bounds.
  [[nodiscard]] std::string summary() const;
};

/// The final state that one schedule leads to, as `finalStates` would hold it.
Digest finalStateOf(Runner& runner, const Case& prepared, uint64_t dataSeed, const Schedule& schedule);

Exploration explore(Runner& runner, const Case& prepared, const ExploreOptions& options = {});

}  // namespace kfcheck
