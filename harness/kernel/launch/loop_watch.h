#pragma once

#include "harness/foreign/runtime/spin_watch.h"

namespace kfcheck::kernel {

/// Tells the loops of a kernel that only another core can end, and those that nothing can.
class LoopWatch {
 public:
  enum class Verdict : uint8_t {
    GoesOn,
    /// It comes back to the same state, but looks at memory that a copy may refresh.
    Polls,
    Endless,
  };

  explicit LoopWatch(Core& core) : core_(core) {}

  void noteGlobalLoad(Address address);
  /// The code has used a value from UB, or the result of an instruction.
  void noteOutsideValue() { usedOutsideValue_ = true; }
  void noteChange(std::span<const std::byte> variable, const std::byte* value);
  /// The core has done what no spin on global memory would.
  void noteProgress();

  /// It blocks the core in a spin on global memory. `stack` has all local variables.
  Verdict atTopOfLoop(LoopState* loop, std::span<const std::byte> stack);

 private:
  Core& core_;
  SpinWatch spins_;
  uint64_t turns_ = 0;
  /// Hashing the stack is slow, so only now and then is a loop watched for coming back to one state.
  const LoopState* watched_ = nullptr;
  uint64_t watchedState_ = 0;
  uint64_t watchedUntil_ = 0;
  uint64_t returns_ = 0;
  bool usedOutsideValue_ = false;
};

}  // namespace kfcheck::kernel
