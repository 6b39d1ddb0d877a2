#pragma once

#include "harness/kernel/launch/cross_core_flags.h"
#include "harness/kernel/launch/launch_memory.h"
#include "model/machine/machine.h"

namespace kfcheck::kernel {

class KernelCore;

/// What the cores of all blocks share during one run of a launch.
struct Device {
  Device(const LaunchRequest& given, Conditions chosen, GlobalMemory& global, bool keepsTimeline)
      : request(given), conditions(chosen), log(given, keepsTimeline), memory(global, log), flags(given, log) {}

  const LaunchRequest& request;
  Conditions conditions;
  LaunchLog log;
  LaunchMemory memory;
  CrossCoreFlags flags;
};

/// One cube core with its vector cores, on the machine that scenarios use.
class Block : public Scheduler {
 public:
  /// `ssbuf` is where the block's SSBuffer is kept.
  Block(Device& shared, uint32_t index, Address ssbuf);
  ~Block() override;

  void yield(CoreId core) override;
  /// Only those that the kernel runs on.
  [[nodiscard]] const std::vector<std::unique_ptr<KernelCore>>& cores() const { return cores_; }
  /// A core that is not launched has its buffers too.
  CubeState& buffersOf(CoreId core) { return *buffers_[ordinal(core)]; }

  Device& device;
  const uint32_t number;
  const Address ssbuf;
  Machine machine;

 private:
  KernelCore& coreOf(CoreId id);
  void onStaleLoad(Core& core, Range range, const CachedLine& line);
  void onWriteUndone(Core& core, const CachedLine& line);
  void onWrittenBack(Core& core, Address line, uint64_t bytes);

  std::array<std::unique_ptr<CubeState>, kCoreCount> buffers_;
  std::vector<std::unique_ptr<KernelCore>> cores_;
};

}  // namespace kfcheck::kernel
