#include "properties/explore/core_histories.h"

#include <algorithm>
#include <utility>

namespace kfcheck {
namespace {

Digest digestOfHostBytes(Range range) {
  return Digest::ofBytes({reinterpret_cast<const std::byte*>(range.begin.value), range.bytes}).add(range);
}

Digest digestOfCachedBytes(Core& core, Range range) {
  Digest digest = Digest::of(range);
  if (core.machine().map().ssbuf.contains(range)) {
    return digest.add(Digest::ofBytes(core.machine().memory().touchedBytes(range)));
  }
  std::array<std::byte, kCacheLineBytes> buffer{};
  for (uint64_t done = 0; done < range.bytes; done += buffer.size()) {
    const auto part = std::span(buffer).first(std::min<uint64_t>(buffer.size(), range.bytes - done));
    core.readCached(range.begin + done, part);
    digest.add(Digest::ofBytes(part));
  }
  return digest;
}

}  // namespace

CoreHistories::CoreHistories(const Watched& watched, bool forgets)
    : watched_(watched), dispatcher_(watched.modelDispatcher), forgets_(forgets) {
  watched.machine.signals().operating.connect<&CoreHistories::onOperating>(this);
  watched.machine.signals().eventConsumed.connect<&CoreHistories::onEventConsumed>(this);
  if (!forgets || dispatcher_ == nullptr) {
    return;
  }
  ProtocolSignals& protocol = watched.protocol;
  protocol.account.allocating.connect<&CoreHistories::onAllocating>(this);
  protocol.account.allocated.connect<&CoreHistories::onAllocated>(this);
  protocol.reserving.connect<&CoreHistories::onReserving>(this);
  protocol.reserved.connect<&CoreHistories::onReserved>(this);
  protocol.account.received.connect<&CoreHistories::onReceived>(this);
  protocol.account.foundEmpty.connect<&CoreHistories::onFoundEmpty>(this);
  protocol.account.decoded.connect<&CoreHistories::onDecoded>(this);
  watched.ring.serving.connect<&CoreHistories::onServing>(this);
  protocol.account.rolledBack.connect<&CoreHistories::onRolledBack>(this);
  protocol.account.freed.connect<&CoreHistories::onFreed>(this);
  watched.cube.signals.iterating.connect<&CoreHistories::onIterating>(this);
}

void CoreHistories::add(CoreId core, Digest event) {
  History& history = cores_[ordinal(core)];
  history.current.add(event);
  history.place = {};
  history.pending = {};
}

void CoreHistories::onOperating(Core& core, Operation operation, Range range) {
  History& history = cores_[ordinal(core.id())];
  switch (operation) {
    case Operation::Access:
    case Operation::Dcci:
    case Operation::Preload:
    case Operation::Preloaded:
      (forgets_ ? history.place : history.current).add(operation, range);
      history.pending = {operation, range};
      return;
    case Operation::Loaded:
      history.lastLoad = digestOfCachedBytes(core, range);
      return add(core.id(), history.lastLoad);
    case Operation::LoadStatic:
      return add(core.id(), digestOfHostBytes(range));
    case Operation::StoreStatic:
      if (std::find(statics_.begin(), statics_.end(), range) == statics_.end()) {
        statics_.push_back(range);
      }
      return;
    case Operation::StoreMember:
      serviceChanged_ = true;
      return;
    case Operation::Commit:
      if (dispatcher_ == nullptr) {
        history.settled.add(std::exchange(history.current, {}));
      }
      return;
    case Operation::Spin:
      if (dispatcher_ == nullptr && forgets_) {
        history.current = digestOfHostBytes(range).add(core.site());
        history.place = {};
      }
      return;
    case Operation::Stored:
    case Operation::Yield:
      return add(core.id(), Digest::of(operation, range));
  }
}

void CoreHistories::settle(CoreId core, Digest outcome) {
  History& history = cores_[ordinal(core)];
  history = {.settled = history.settled.add(outcome)};
}

// Both staging rings keep only their last reading of the release word.
void CoreHistories::onReserved(CoreId core, const StagedBlock& block) {
  settle(core, Digest::of(block.range, block.mark, cores_[ordinal(core)].lastLoad));
}

void CoreHistories::onReceived(CoreId ring, Address slot) {
  aic() = {.current = Digest::of(ring, slot)};
  lastRing_ = ringInHand_ = ring;
  serviceChanged_ = false;
}

void CoreHistories::onDecoded(CoreId /*ring*/, const Head& head) { objectInHand_ = head.instance; }

void CoreHistories::onIterating(const Engine& /*engine*/, bool /*partialSum*/) {
  const Hf32 hf32 = watched_.cube.unit.hf32();
  add(CoreId::Aic, Digest::of(hf32.enabled, hf32.tiesAway));
  lastEngine_ = Digest::of(ringInHand_, objectInHand_);
}

void CoreHistories::onRolledBack(CoreId ring) {
  if (serviceChanged_) {
    keepMessage(ring);
  }
  leaveRing(ring);
}

void CoreHistories::onFreed(CoreId ring, Address /*slot*/) {
  keepMessage(ring);
  leaveRing(ring);
}

void CoreHistories::keepMessage(CoreId ring) {
  rings_[ordinal(ring)].add(aic().current);
  if (dispatcher_->shares(objectInHand_)) {
    sharedServices_.add(ring);
  }
}

void CoreHistories::leaveRing(CoreId ring) {
  aic() = {};
  serving_ = false;
  lastRing_ = ring;
}

Digest CoreHistories::cubeSide() const {
  const Dispatcher::State& state = dispatcher_->state();
  const Hf32 hf32 = watched_.cube.unit.hf32();
  Digest digest = Digest::of(rings_[0], rings_[1], sharedServices_, state.started, state.quits, state.lockedBy,
                             state.outOfTurn, state.progressed || serving_, dispatcher_->turns().lastServed,
                             hf32.enabled, hf32.tiesAway, watched_.cube.holder != nullptr ? lastEngine_ : Digest(),
                             // With no ring behind it, the dispatcher stands where it does after the last.
                             lastRing_.value_or(kVectorCores[watched_.limits.vectorCores - 1]));
  for (const ServerEndpoint& endpoint : dispatcher_->endpoints()) {
    digest.add(endpoint.cursor());
  }
  return digest;
}

Digest CoreHistories::recent(CoreId core) const {
  const History& history = cores_[ordinal(core)];
  return Digest::of(history.settled, history.current, history.place);
}

Digest CoreHistories::all() const {
  Digest digest = Digest::of(dispatcher_ != nullptr ? cubeSide() : Digest(), recent(CoreId::Aiv0), recent(CoreId::Aiv1),
                             recent(CoreId::Aic));
  for (const Range variable : statics_) {
    digest.include(digestOfHostBytes(variable));
  }
  return digest;
}

}  // namespace kfcheck
