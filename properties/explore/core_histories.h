#pragma once

#include "model/service/dispatcher.h"
#include "properties/explore/digest.h"

namespace kfcheck {

/// Stands in for the cores' stacks, clients, services and engines, which cannot be read. Code is deterministic, so
/// what it has been given decides its state.
///
/// A whole history would tell apart runs that differ only in how often a core polled, or in how the cube core
/// alternated between the rings. So a finished poll leaves only its outcome, and the cube core has a history for each
/// ring, beside the little that the rings have in common.
///
/// That needs the model's client and dispatcher, whose variables are known. On a release each core keeps one history.
/// When it spins, the bytes of its local variables replace what it has loaded since it last changed anything else.
class CoreHistories {
 public:
  /// The last access, dcci or preload that a core began.
  struct Pending {
    Operation operation = Operation::Yield;
    Range range;
  };

  /// Unless it `forgets`, each core has one history of everything.
  CoreHistories(const Watched& watched, bool forgets);

  /// The core has been given something, or has done something that marks its place.
  void add(CoreId core, Digest event);

  /// Whether the dispatcher is serving a message, and so will make another pass whatever this one has seen.
  [[nodiscard]] bool isBoundToProgress() const { return serving_; }
  [[nodiscard]] Digest all() const;
  /// Enough to guess what the core does next.
  [[nodiscard]] Digest recent(CoreId core) const;
  [[nodiscard]] const Pending& pending(CoreId core) const { return cores_[ordinal(core)].pending; }

 private:
  struct History {
    Digest settled;
    /// Of the poll or the message in hand.
    Digest current;
    /// What has begun since the last event. Whether it pauses depends on evictions, so it is not kept.
    Digest place;
    Pending pending;
    Digest lastLoad;
  };

  void onOperating(Core& core, Operation operation, Range range);
  void onAllocating(CoreId core) { settle(core, cores_[ordinal(core)].current); }
  void onReserving(CoreId core, uint64_t /*bytes*/) { onAllocating(core); }
  void onAllocated(CoreId core, Address slot, const RingCursor& cursor) { settle(core, Digest::of(slot).add(cursor)); }
  void onReserved(CoreId core, const StagedBlock& block);
  void onEventConsumed(Core& core, EventId id) { add(core.id(), Digest::of(id)); }
  void onReceived(CoreId ring, Address slot);
  void onFoundEmpty(CoreId ring) { leaveRing(ring); }
  void onDecoded(CoreId ring, const Head& head);
  void onServing(CoreId /*ring*/) { serving_ = true; }
  void onRolledBack(CoreId ring);
  void onFreed(CoreId ring, Address slot);
  void onIterating(const Engine& engine, bool partialSum);

  /// Keeps `outcome` in place of the core's current history.
  void settle(CoreId core, Digest outcome);
  void keepMessage(CoreId ring);
  void leaveRing(CoreId ring);
  [[nodiscard]] Digest cubeSide() const;
  History& aic() { return cores_[ordinal(CoreId::Aic)]; }

  const Watched& watched_;
  /// Null on a release.
  const Dispatcher* dispatcher_;
  bool forgets_;
  std::array<History, kCoreCount> cores_{};
  std::array<Digest, kMaxVectorCores> rings_{};
  /// The order of the messages to services that work for both rings.
  Digest sharedServices_;
  /// The ring that the dispatcher has last received from, or found empty.
  std::optional<CoreId> lastRing_;
  CoreId ringInHand_ = CoreId::Aiv0;
  InstanceId objectInHand_{};
  bool serving_ = false;
  bool serviceChanged_ = false;
  /// Names the engine that last took the cube's buffers.
  Digest lastEngine_;
  /// The headers' static variables that have been written.
  std::vector<Range> statics_;
};

}  // namespace kfcheck
