// Vector clocks over the pipes of all the cores of a launch.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "harness/scenario/pipes.h"

namespace kfcheck::kernel {

/// A core of any block.
struct CoreNumber {
  uint32_t block = 0;
  CoreId id = CoreId::Aiv0;

  bool operator==(const CoreNumber&) const = default;
  [[nodiscard]] size_t index() const { return block * kCoreCount + ordinal(id); }
};

/// One piece of work, by its place in the order of its pipe.
struct Tick {
  CoreNumber core;
  CorePipe pipe = CorePipe::Scalar;
  uint32_t count = 0;
};

/// How much of each pipe's work is done, in every schedule, by the time that something starts on one core.
class Clock {
 public:
  Clock() = default;
  explicit Clock(CoreNumber core) : core_(core) {}

  [[nodiscard]] bool includes(Tick tick) const {
    const size_t pipe = ordinal(tick.pipe);
    if (tick.core == core_) {
      return own_[pipe] >= tick.count;
    }
    return others_ != nullptr && tick.core.index() < others_->size() &&
           (*others_)[tick.core.index()][pipe] >= tick.count;
  }

  Tick advance(CorePipe pipe) { return {core_, pipe, ++own_[ordinal(pipe)]}; }
  void join(const Clock& other);

 private:
  using Counts = std::array<uint32_t, kCorePipeCount>;

  CoreNumber core_;
  Counts own_{};
  /// By core. It changes only when cores synchronise, so most clocks of a core share one.
  std::shared_ptr<const std::vector<Counts>> others_;
};

}  // namespace kfcheck::kernel
