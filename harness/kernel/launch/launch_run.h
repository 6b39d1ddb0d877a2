#pragma once

#include "harness/kernel/launch/block.h"

namespace kfcheck::kernel {

/// Runs all cores of a launch once, under one schedule.
class LaunchRun {
 public:
  /// Each block's SSBuffer lies in `ssbufs`.
  LaunchRun(const LaunchRequest& request, Conditions conditions, GlobalMemory& global, Address ssbufs,
            bool keepsTimeline);

  /// Returns false if a finding ended it. Throws NotModelledAt and Interrupted.
  bool run();

  [[nodiscard]] LaunchLog& log() { return device_.log; }
  [[nodiscard]] const LaunchMemory& memory() const { return device_.memory; }

 private:
  uint64_t below(uint64_t bound) { return scramble(draws_++) % bound; }
  /// Returns false if nothing in the block can go on.
  bool step(Block& block);
  bool liftAWait();
  void reportHang();

  Device device_;
  uint64_t draws_;
  std::vector<std::unique_ptr<Block>> blocks_;
  /// For the code of each core of a block, and for each of its pipes: the chance to go next.
  std::array<std::array<uint64_t, kCorePipeCount>, kCoreCount> weights_{};
};

}  // namespace kfcheck::kernel
