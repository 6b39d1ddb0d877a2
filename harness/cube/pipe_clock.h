// Vector clocks over the pipes of a block's three cores.
#pragma once

#include <algorithm>

#include "harness/scenario/pipes.h"

namespace kfcheck {

/// One piece of work, by its place in the order of its pipe.
struct PipeTick {
  CoreId core = CoreId::Aic;
  CorePipe pipe = CorePipe::Scalar;
  uint32_t count = 0;
};

/// How much of each pipe's work is done, in every schedule, by the time that something starts.
class PipeClock {
 public:
  [[nodiscard]] bool includes(PipeTick tick) const {
    return done_[ordinal(tick.core)][ordinal(tick.pipe)] >= tick.count;
  }
  PipeTick advance(CoreId core, CorePipe pipe) { return {core, pipe, ++done_[ordinal(core)][ordinal(pipe)]}; }
  void join(const PipeClock& other) {
    for (size_t core = 0; core < kCoreCount; ++core) {
      for (size_t pipe = 0; pipe < kCorePipeCount; ++pipe) {
        done_[core][pipe] = std::max(done_[core][pipe], other.done_[core][pipe]);
      }
    }
  }

 private:
  std::array<std::array<uint32_t, kCorePipeCount>, kCoreCount> done_{};
};

}  // namespace kfcheck
