#pragma once

#include "harness/checks/checkers.h"

namespace kfcheck {

/// Shows each engine to the checkers, and keeps a raw message from stopping the machine: one that would send the
/// engine outside the kernel's tensors, or on for ever, is refused where it stands.
class WatchedServices : public ServiceFactory {
 public:
  /// It must listen before the checkers do.
  WatchedServices(const Watched& watched, ServiceFactory& target);

  void showEnginesTo(Checkers& checkers) { checkers_ = &checkers; }
  std::unique_ptr<Service> create(Engine& engine) override;

 private:
  class Guarded;
  struct WildMessage {};

  void onAccessing(const Engine& engine, Role role, TensorView view, Range range);
  void onRanAway(const Engine& engine);
  void onMisused(const Engine& engine, Misuse misuse);

  const Watched& watched_;
  Checkers* checkers_ = nullptr;
  ServiceFactory& target_;
  bool raw_;
  /// While one raw message is served.
  int misuses_ = 0;
};

}  // namespace kfcheck
