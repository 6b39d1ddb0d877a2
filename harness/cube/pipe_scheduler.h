#pragma once

#include <functional>

#include "harness/cube/flag_board.h"
#include "harness/cube/program_cursor.h"

namespace kfcheck {

/// Runs the programs of a block's cores in one order that their flags allow, and says of each instruction what is sure
/// to be done before it. No statement depends on data, so that one order decides all the others.
///
/// A pipe does its own work in order. A core whose program has no pipe flag does all its work on one pipe.
class PipeScheduler {
 public:
  using Execute = std::function<void(const ProgramStep& step, PipeTick tick, const PipeClock& before)>;

  PipeScheduler(const Scenario& scenario, Findings& findings, Execute execute);

  /// Returns whether every program came to its end. Throws InputError.
  bool run();

 private:
  struct Work {
    ProgramStep step;
    /// For a statement that synchronises. SyncAll is several of them.
    std::optional<FlagUse> flag;
    /// All: it comes after the earlier work of every pipe.
    CorePipe pipe = CorePipe::Scalar;
    PipeClock issued;
  };
  struct CoreState {
    CoreId id;
    ProgramCursor cursor;
    bool inOrder = true;
    std::deque<Work> upcoming;
    /// By pipe: a wait that blocks it, and what has been issued to it since.
    std::array<std::deque<Work>, kCorePipeCount> held;
    std::array<PipeClock, kCorePipeCount> clocks;
  };

  void fetch(CoreState& core);
  bool advance(CoreState& core);
  static bool holdBlockedWait(CoreState& core);
  [[nodiscard]] bool isReady(const CoreState& core, const Work& work) const;
  void perform(CoreState& core, const Work& work);
  bool reportStandstill();

  const Scenario& scenario_;
  Findings& findings_;
  Execute execute_;
  FlagBoard flags_;
  std::vector<CoreState> cores_;
};

}  // namespace kfcheck
