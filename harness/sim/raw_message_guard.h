#pragma once

#include <functional>

#include "harness/sim/kernel.h"

namespace kfcheck {

/// Keeps a raw message from stopping the machine. One that would send the engine outside the kernel's tensors, or on
/// for ever, is refused where it stands.
class RawMessageGuard {
 public:
  /// It must listen before the checkers do.
  RawMessageGuard(const Watched& watched, const RunSettings& settings);

  /// Lets `process` serve the message in a slot. Returns false if the message was refused.
  bool serve(Engine& engine, Address slot, FunctionCode function, const std::function<void()>& process);

 private:
  struct WildMessage {};

  void onAccessing(const Engine& engine, Role role, TensorView view, Range range);
  void onRanAway(const Engine& engine);
  void onMisused(const Engine& engine, Misuse misuse);

  const Watched& watched_;
  /// Without assertions a service has no way to complain.
  bool canComplain_;
  /// While one message is served.
  int misuses_ = 0;
};

}  // namespace kfcheck
