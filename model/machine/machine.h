#pragma once

#include "model/machine/chip.h"
#include "model/machine/core.h"
#include "model/machine/signal.h"

namespace kfcheck {

/// Decides who goes next. It lies outside the model.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  /// Returns when the core is chosen again, which needs Core::canRun(). Throws if the run ends first.
  virtual void yield(CoreId core) = 0;
};

/// The parts of Memory that a kernel may touch.
struct AddressMap {
  Range workspace;
  /// The kernel's tensors in GM.
  Range tensors;
  /// The cube core's buffer. Messages name it by offset.
  Range l1;
  /// Both are empty unless the kernel has the SSBuffer transport, with which the cube core writes straight into the
  /// kernel's tensors in UB.
  Range ssbuf;
  Range ub;

  [[nodiscard]] constexpr bool isGlobal(Range range) const {
    return workspace.contains(range) || tensors.contains(range);
  }
};

struct MachineSignals {
  Signal<Core&, Range, Access> scalarAccess;
  Signal<Core&, Operation, Range> operating;
  /// A load from the SSBuffer, or a store to it, has taken place.
  Signal<Core&, Range, Access> ssbufAccess;
  Signal<Core&, Range, const CachedLine&> staleLoad;
  /// A write-back is about to put old bytes over someone else's write.
  Signal<Core&, const CachedLine&> writeUndone;
  /// A core's stores have reached memory: the line, and a bit for each byte that it stored.
  Signal<Core&, Address, uint64_t> writtenBack;
  /// Code under test keeps a pointer to this address in a variable.
  Signal<Core&, Address> pointerKept;
  /// An access to an address that nothing answers. The machine halts.
  Signal<Core&, Range> busError;
  Signal<Core&, PipeId, const Transfer&> transferIssued;
  Signal<Core&, PipeId, Notification> notifyIssued;
  /// A notification reached a core: the receiver, the id, the sender and its pipe.
  Signal<Core&, EventId, CoreId, PipeId> eventRaised;
  Signal<Core&, EventId> eventOverflowed;
  Signal<Core&, EventId> eventConsumed;
};

/// One block: a cube core, its vector cores and the memory between them.
class Machine {
 public:
  Machine(const Launch& launch, Memory& memory, const AddressMap& map, Scheduler& scheduler);
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;

  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const ChipProfile& chip() const { return profile(launch_.chip); }
  [[nodiscard]] const AddressMap& map() const { return map_; }
  [[nodiscard]] Memory& memory() const { return memory_; }
  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }
  MachineSignals& signals() { return signals_; }
  Core& core(CoreId id) { return cores_[ordinal(id)]; }

  /// The oldest item of a pipe takes effect.
  void land(CoreId owner, PipeId pipe);

  void halt() { halted_ = true; }
  [[nodiscard]] bool halted() const { return halted_; }

 private:
  void write(CoreId owner, const Transfer& transfer);
  void deliver(CoreId sender, PipeId pipe, Notification notification);
  void raise(Core& receiver, EventId id, CoreId sender, PipeId pipe);
  bool allVectorCoresSent(CoreId sender, Notification notification);

  Launch launch_;
  Memory& memory_;
  AddressMap map_;
  Scheduler& scheduler_;
  MachineSignals signals_;
  std::array<Core, kCoreCount> cores_;
  /// Notifications that wait for the sibling's, by audience, id and sender.
  std::array<std::array<std::array<uint32_t, kMaxVectorCores>, kEventIdCount>, 2> unmatched_{};
  bool halted_ = false;
};

}  // namespace kfcheck
