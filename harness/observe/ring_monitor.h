#pragma once

#include <deque>

#include "harness/observe/ring_layout.h"
#include "model/machine/machine.h"
#include "model/queue/protocol_signals.h"

namespace kfcheck {

/// One end of a ring has come to a slot, which a faulty end may take to lie outside the ring.
struct Visit {
  /// The vector core whose ring it is.
  CoreId ring = CoreId::Aiv0;
  Address slot;
  /// The code that moved a pointer there, if that is known.
  CodeSite movedAt = CodeSite::None;
};

/// What the cube core is up to, as far as its accesses show.
struct DispatcherView {
  bool started = false;
  uint32_t quits = 0;
  /// It waits for this ring, and does not look at the other.
  std::optional<CoreId> lockedBy;
  /// It has looked at this ring's oldest message, an IterateAll, and has left it in its slot.
  std::optional<CoreId> outOfTurn;
};

/// Derives the protocol's events from what the machine sees, so that they are the same for every implementation.
///
///     A post is a copy, a write-back or a store to the SSBuffer that puts a valid head word into a slot.
///     The cube core receives a message when it loads that head word, and frees it when it stores over it.
///     If it goes on to another slot without having served the message, that is a rollback.
///     A release is a write to the release word.
///
/// Only the call of a service cannot be seen in memory. That comes from a probe.
class RingMonitor {
 public:
  RingMonitor(Machine& machine, ProtocolSignals& probes, const WireFormat& wire, const HeadDecoder& heads,
              const BlockRegions& regions);
  RingMonitor(const RingMonitor&) = delete;
  RingMonitor& operator=(const RingMonitor&) = delete;

  /// While this holds, a core's messages are the scenario's own bytes, and are given no function.
  void expectRawPosts(CoreId core, bool raw) { rings_[ordinal(core)].postsRaw = raw; }
  /// No core can go on, so the message in hand has met its fate.
  void settle();

  [[nodiscard]] DispatcherView dispatcher() const;
  /// Also of a raw message.
  [[nodiscard]] std::optional<Function> functionOf(const Message& message) const {
    return heads_.function(message.get(Field::Head));
  }

  // Start-up lasts until a core first signals, is woken, or looks at a ring.
  Signal<Core&, Range> startUpWrite;
  Signal<Core&> startUpSignalled;

  Signal<const Visit&> senderLooked;
  Signal<const Visit&, const Post&> posted;

  Signal<const Visit&> receiverLooked;
  Signal<const Visit&> received;
  Signal<const Visit&> rolledBack;
  /// The message has reached its service, and is not going to be rolled back.
  Signal<CoreId> serving;
  /// It has been served, or dropped.
  Signal<CoreId> served;
  Signal<CoreId, Address> freed;
  Signal<CoreId, Mark> released;

 private:
  struct Unserved {
    Address slot;
    uint64_t head = 0;
    std::optional<Function> function;
  };

  struct Ring {
    std::deque<Unserved> unserved;
    /// What the sender's copies have put into one slot, since a message may come in parts.
    Address draftSlot;
    std::optional<Message> draft;
    bool postsRaw = false;
    Address lastLook;
  };

  enum class Stage : uint8_t { Received, Serving, Served };

  struct InHand {
    Visit visit;
    std::optional<Function> function;
    Stage stage = Stage::Received;
  };

  struct KeptPointer {
    Address target;
    CodeSite site = CodeSite::None;
  };

  void onOperating(Core& core, Operation operation, Range range);
  void onTransfer(Core& core, PipeId pipe, const Transfer& transfer);
  void onWrittenBack(Core& core, Address line, uint64_t dirtyBytes);
  void onNotify(Core& core, PipeId pipe, Notification notification);
  void onEventConsumed(Core& core, EventId /*id*/) { starting_[ordinal(core.id())] = false; }
  void onPointerKept(Core& core, Address target);
  void onServiceEntered(Address slot);
  void onServiceLeft();

  void noteStoreToSsbuf(const Visit& visit, CoreId actor, Range range);
  [[nodiscard]] bool isBesideTheRings(Address address) const;
  void noteSenderWrite(CoreId core, Address address, std::span<const std::byte> data);
  void noteRelease(Address address, std::span<const std::byte> data);
  void receiverLooks(const Visit& visit);
  void receiverLoadsBody(Address slot);
  void receiverFrees(const Visit& visit);
  void take(const Visit& visit);
  void beginServing();
  void endServing();
  void letGo();

  /// The slot of an address in or near a ring.
  [[nodiscard]] std::optional<Visit> visitOf(CoreId actor, Address address) const;
  [[nodiscard]] Range headOf(Address slot) const { return bytesOf(spanOf(wire_, Field::Head), slot); }
  [[nodiscard]] bool holds(Address slot) const { return inHand_ && inHand_->visit.slot == slot; }

  Machine& machine_;
  const WireFormat& wire_;
  const HeadDecoder& heads_;
  const BlockRegions& regions_;

  std::array<Ring, kMaxVectorCores> rings_;
  std::array<bool, kCoreCount> starting_{true, true, true};
  /// By core, newest first.
  std::array<std::array<KeptPointer, 6>, kCoreCount> pointers_{};
  std::optional<InHand> inHand_;
  bool inService_ = false;
  bool polling_ = false;
  uint32_t quits_ = 0;
};

}  // namespace kfcheck
