#pragma once

#include <functional>

#include "harness/sim/target.h"

namespace kfcheck {

/// Both ends of one ring of a target, driven by direct calls. DMA lands at once.
class RingRig : Scheduler {
 public:
  /// Its methods throw std::runtime_error if the target crashes, or spins with nothing to wait for.
  RingRig(Target& target, const Scenario& machine);

  /// If the ring is full, `makeRoom` runs while the sender spins.
  void post(const Message& message, const std::function<void()>& makeRoom = {});
  /// The message, as the cube core reads it.
  std::optional<Message> receive();
  void free();
  void rollBack() { transport_.rollBack(cube(), receiver_); }

  /// A valid message that carries a number.
  Message numbered(uint64_t number);
  Transport& transport() { return transport_; }
  Core& cube() { return machine_.core(CoreId::Aic); }

 private:
  void yield(CoreId core) override;

  Findings findings_;
  std::unique_ptr<TargetSession> session_;
  Transport& transport_;
  Machine machine_;
  RingCursor sender_;
  RingCursor receiver_;
  Address inHand_;
  std::function<void()> makeRoom_;
};

}  // namespace kfcheck
