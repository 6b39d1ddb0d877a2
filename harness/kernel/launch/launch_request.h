#pragma once

#include <functional>

#include "harness/checks/finding.h"
#include "model/machine/chip.h"

namespace kfcheck::kernel {

/// The cores of each block that a kernel runs on.
struct TaskType {
  bool hasCubeCore = true;
  uint32_t vectorCores = kMaxVectorCores;

  [[nodiscard]] bool isMix() const { return hasCubeCore && vectorCores != 0; }
  [[nodiscard]] bool has(CoreId core) const { return core == CoreId::Aic ? hasCubeCore : ordinal(core) < vectorCores; }
};

/// A kernel as it is compiled for one kind of core.
struct KernelEntry {
  /// Null if the source has none.
  void (*prologue)(uint64_t workspace, bool isMix) = nullptr;
  void (*kernel)(const std::byte* arguments) = nullptr;
};

struct LaunchRequest {
  Chip chip = Chip::Ascend2201;
  TaskType task;
  KernelEntry cube;
  KernelEntry vector;
  std::span<const std::byte> arguments;
  Address systemWorkspace;
  /// Those that the host asked for, and the first so many of them that run.
  uint32_t blocks = 1;
  uint32_t blocksRun = 1;
  /// The stack of the host's thread, where some hosts leave a struct that is passed by value.
  Range hostStack;
  std::function<SourceLocation(CodeSite)> locate;
};

/// What may differ between two runs of one launch.
struct Conditions {
  /// Schedule 0 does each piece of work as early as it can, and 1 as late.
  uint64_t schedule = 0;
  /// Garbage 0 leaves fresh global memory at zero.
  uint64_t garbage = 0;
  uint64_t seed = 0;
};

}  // namespace kfcheck::kernel
