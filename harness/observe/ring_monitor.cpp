#include "harness/observe/ring_monitor.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace kfcheck {
namespace {

/// The dispatcher deals with these itself, so no probe tells when it does.
bool needsNoService(std::optional<Function> function) {
  return function == Function::Quit || function == Function::CopyToL1 || function == Function::CopyToL1AsNz;
}

uint64_t distanceBetween(Range range, Address address) {
  if (range.contains(address)) {
    return 0;
  }
  return address < range.begin ? range.begin - address : address - range.end() + 1;
}

}  // namespace

RingMonitor::RingMonitor(Machine& machine, ProtocolSignals& probes, const WireFormat& wire, const HeadDecoder& heads,
                         const BlockRegions& regions)
    : machine_(machine), wire_(wire), heads_(heads), regions_(regions) {
  MachineSignals& signals = machine.signals();
  signals.operating.connect<&RingMonitor::onOperating>(this);
  signals.transferIssued.connect<&RingMonitor::onTransfer>(this);
  signals.writtenBack.connect<&RingMonitor::onWrittenBack>(this);
  signals.notifyIssued.connect<&RingMonitor::onNotify>(this);
  signals.eventConsumed.connect<&RingMonitor::onEventConsumed>(this);
  signals.pointerKept.connect<&RingMonitor::onPointerKept>(this);
  probes.serviceEntered.connect<&RingMonitor::onServiceEntered>(this);
  probes.serviceLeft.connect<&RingMonitor::onServiceLeft>(this);
}

bool RingMonitor::isBesideTheRings(Address address) const {
  const auto has = [&](Range range) { return range.contains(address); };
  return std::any_of(regions_.begin(), regions_.end(), [&](const CoreRegions& ofCore) {
    // A super-kernel keeps its counts of events in the reverse rings.
    const bool holdsCounts = machine_.launch().superKernel && has(ofCore.rings) && !has(ofCore.ring);
    return holdsCounts || has(ofCore.mailbox) || std::any_of(ofCore.l1Records.begin(), ofCore.l1Records.end(), has);
  });
}

// A cursor that goes astray does so by a step or by a lap, so it stays within a ring's length of its own.
std::optional<Visit> RingMonitor::visitOf(CoreId actor, Address address) const {
  CoreId ring = actor;
  if (actor == CoreId::Aic) {
    const bool secondIsNearer = regions_[1].ring.bytes != 0 &&
                                distanceBetween(regions_[1].ring, address) < distanceBetween(regions_[0].ring, address);
    ring = secondIsNearer ? CoreId::Aiv1 : CoreId::Aiv0;
  }
  const CoreRegions& ofCore = regions_[ordinal(ring)];
  if (ofCore.ring.bytes == 0 || distanceBetween(ofCore.ring, address) > ofCore.ring.bytes ||
      ofCore.staging.contains(address) || ofCore.releaseRecord.contains(address) ||
      (!ofCore.ring.contains(address) && isBesideTheRings(address))) {
    return std::nullopt;
  }
  Visit visit{ring, {address.value - (address - ofCore.ring.begin) % kMessageBytes}};
  for (const KeptPointer& pointer : pointers_[ordinal(actor)]) {
    if (pointer.target == visit.slot) {
      visit.movedAt = pointer.site;
      break;
    }
  }
  return visit;
}

void RingMonitor::onPointerKept(Core& core, Address target) {
  auto& pointers = pointers_[ordinal(core.id())];
  std::copy_backward(pointers.begin(), pointers.end() - 1, pointers.end());
  pointers.front() = {target, core.site()};
}

void RingMonitor::onOperating(Core& core, Operation operation, Range range) {
  if (operation != Operation::Loaded && operation != Operation::Stored) {
    return;
  }
  const CoreId actor = core.id();
  if (operation == Operation::Stored && starting_[ordinal(actor)]) {
    startUpWrite(core, range);
    return;
  }
  const std::optional<Visit> visit = actor == CoreId::Aic && inService_ ? std::nullopt : visitOf(actor, range.begin);
  if (!visit) {
    return;
  }
  // Foreign code may keep data of its own beside the ring. It has gone astray only if it has moved a cursor there.
  if (!regions_[ordinal(visit->ring)].ring.contains(visit->slot) && core.site() != CodeSite::None &&
      visit->movedAt == CodeSite::None && !holds(visit->slot)) {
    return;
  }
  const bool touchesHead = headOf(visit->slot).overlaps(range);
  if (operation == Operation::Stored) {
    if (actor == CoreId::Aic && touchesHead) {
      receiverFrees(*visit);
    }
    if (machine_.map().ssbuf.contains(range)) {
      noteStoreToSsbuf(*visit, actor, range);
    }
  } else if (touchesHead) {
    starting_[ordinal(actor)] = false;
    if (actor == CoreId::Aic) {
      receiverLooks(*visit);
    } else {
      senderLooked(*visit);
    }
  } else if (actor == CoreId::Aic) {
    receiverLoadsBody(visit->slot);
  }
}

// No write-back follows: the other end sees the store at once.
void RingMonitor::noteStoreToSsbuf(const Visit& visit, CoreId actor, Range range) {
  if (!headOf(visit.slot).overlaps(range)) {
    return;
  }
  if (actor == CoreId::Aic) {
    letGo();
    return;
  }
  rings_[ordinal(actor)].draft.reset();
  noteSenderWrite(actor, range.begin, machine_.memory().touchedBytes(range));
}

void RingMonitor::onTransfer(Core& core, PipeId /*pipe*/, const Transfer& transfer) {
  if (!machine_.map().workspace.contains(transfer.destination) && !starting_[ordinal(core.id())]) {
    return;
  }
  if (starting_[ordinal(core.id())] && transfer.pitch == transfer.rowBytes()) {
    startUpWrite(core, transfer.extent());
    return;
  }
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    const Range range = transfer.row(row);
    const auto data = std::span(transfer.data).subspan(row * range.bytes, range.bytes);
    if (starting_[ordinal(core.id())]) {
      startUpWrite(core, range);
    } else if (core.id() == CoreId::Aic) {
      noteRelease(range.begin, data);
    } else {
      noteSenderWrite(core.id(), range.begin, data);
    }
  }
}

void RingMonitor::onWrittenBack(Core& core, Address line, uint64_t dirtyBytes) {
  if (starting_[ordinal(core.id())]) {
    return;
  }
  const std::span<const std::byte> data = machine_.memory().touchedBytes({line, kCacheLineBytes});
  if (core.id() != CoreId::Aic) {
    const std::optional<Visit> visit = visitOf(core.id(), line);
    const Address head = visit ? headOf(visit->slot).begin : Address{};
    if (head.line() == line && (dirtyBytes >> (head - line) & 1) != 0) {
      rings_[ordinal(core.id())].draft.reset();
      noteSenderWrite(core.id(), line, data);
    }
  } else if (inHand_ && inHand_->stage == Stage::Served && headOf(inHand_->visit.slot).begin.line() == line) {
    letGo();
  } else {
    noteRelease(line, data);
  }
}

void RingMonitor::onNotify(Core& core, PipeId /*pipe*/, Notification /*notification*/) {
  if (std::exchange(starting_[ordinal(core.id())], false)) {
    startUpSignalled(core);
  }
}

void RingMonitor::noteSenderWrite(CoreId core, Address address, std::span<const std::byte> data) {
  const std::optional<Visit> visit = visitOf(core, address);
  if (!visit) {
    return;
  }
  Ring& ring = rings_[ordinal(core)];
  if (!ring.draft || ring.draftSlot != visit->slot) {
    const Range slot{visit->slot, kMessageBytes};
    machine_.memory().touchLines(slot);
    std::memcpy(ring.draft.emplace(wire_).bytes().data(), machine_.memory().touchedBytes(slot).data(), slot.bytes);
    ring.draftSlot = visit->slot;
  }
  const uint64_t offset = address - visit->slot;
  std::memcpy(&ring.draft->bytes()[offset], data.data(), std::min<uint64_t>(data.size(), kMessageBytes - offset));

  const uint64_t head = ring.draft->get(Field::Head);
  if (!headOf(visit->slot).overlaps({address, data.size()}) || !heads_.isValid(head)) {
    return;
  }
  const Message message = *std::exchange(ring.draft, std::nullopt);
  const std::optional<InstanceId> instance = heads_.instance(head);
  const std::optional<Function> function = heads_.function(head);
  ring.unserved.push_back({visit->slot, head, function});
  const bool meant = !ring.postsRaw && instance;
  posted(*visit, {visit->slot, message, meant ? function : std::nullopt, meant ? *instance : InstanceId{}});
}

void RingMonitor::noteRelease(Address address, std::span<const std::byte> data) {
  for (const CoreId core : kVectorCores) {
    const Range word{regions_[ordinal(core)].releaseRecord.begin, sizeof(Mark)};
    if (Range{address, data.size()}.contains(word)) {
      Mark mark{};
      std::memcpy(&mark, &data[word.begin - address], sizeof mark);
      released(core, mark);
    }
  }
}

void RingMonitor::receiverLooks(const Visit& visit) {
  polling_ = true;
  // Even after serving, this is no poll: freeing may load the head word in order to clear its valid bit alone.
  if (holds(visit.slot)) {
    return;
  }
  letGo();
  Ring& ring = rings_[ordinal(visit.ring)];
  ring.lastLook = visit.slot;
  receiverLooked(visit);

  // A look at a later message may be only a peek. It counts once the cube core acts on that message.
  if (!ring.unserved.empty() && ring.unserved.front().slot == visit.slot) {
    Message seen(wire_);
    const Range head = headOf(visit.slot);
    const CachedLine* line = machine_.core(CoreId::Aic).cache().find(head.begin.line());
    if (machine_.map().ssbuf.contains(head)) {
      std::memcpy(&seen.bytes()[head.begin - visit.slot], machine_.memory().touchedBytes(head).data(), head.bytes);
    } else if (line != nullptr) {
      std::memcpy(&seen.bytes()[line->address - visit.slot], line->bytes.data(), kCacheLineBytes);
    }
    if (seen.get(Field::Head) == ring.unserved.front().head) {
      take(visit);
    }
  }
}

void RingMonitor::receiverLoadsBody(Address slot) {
  if (holds(slot) && inHand_->stage == Stage::Received && needsNoService(inHand_->function)) {
    beginServing();
  }
}

void RingMonitor::receiverFrees(const Visit& visit) {
  if (!holds(visit.slot)) {
    take(visit);
  }
  if (inHand_->stage == Stage::Received && needsNoService(inHand_->function)) {
    beginServing();
  }
  endServing();
}

void RingMonitor::onServiceEntered(Address slot) {
  if (!holds(slot)) {
    take(visitOf(CoreId::Aic, slot).value_or(Visit{.slot = slot}));
  }
  inService_ = true;
  if (inHand_->stage == Stage::Served) {
    const Visit again = inHand_->visit;
    take(again);
  }
  if (inHand_->stage == Stage::Received) {
    beginServing();
  }
}

void RingMonitor::onServiceLeft() {
  inService_ = false;
  if (inHand_) {
    endServing();
  }
}

void RingMonitor::take(const Visit& visit) {
  letGo();
  const std::deque<Unserved>& unserved = rings_[ordinal(visit.ring)].unserved;
  const auto message =
      std::find_if(unserved.begin(), unserved.end(), [&](const Unserved& each) { return each.slot == visit.slot; });
  inHand_ = {visit, message != unserved.end() ? message->function : std::nullopt};
  received(visit);
}

void RingMonitor::beginServing() {
  inHand_->stage = Stage::Serving;
  if (inHand_->function == Function::Quit) {
    ++quits_;
  }
  serving(inHand_->visit.ring);
}

void RingMonitor::endServing() {
  if (std::exchange(inHand_->stage, Stage::Served) == Stage::Served) {
    return;
  }
  std::deque<Unserved>& unserved = rings_[ordinal(inHand_->visit.ring)].unserved;
  const auto message =
      std::find_if(unserved.begin(), unserved.end(), [&](const Unserved& each) { return holds(each.slot); });
  if (message != unserved.end()) {
    unserved.erase(message);
  }
  served(inHand_->visit.ring);
}

void RingMonitor::letGo() {
  if (!inHand_) {
    return;
  }
  const Visit visit = inHand_->visit;
  if (inHand_->stage == Stage::Received) {
    rolledBack(visit);
  } else {
    endServing();
    freed(visit.ring, visit.slot);
  }
  inHand_.reset();
}

// A dispatcher may return at the last QUIT without freeing it, since nobody will use that slot again.
void RingMonitor::settle() {
  if (!inHand_ || inService_) {
    return;
  }
  if (inHand_->function == Function::Quit && inHand_->stage == Stage::Serving) {
    endServing();
  } else if (inHand_->stage != Stage::Serving) {
    letGo();
  }
}

DispatcherView RingMonitor::dispatcher() const {
  DispatcherView view{.started = polling_, .quits = quits_};
  std::array<bool, kMaxVectorCores> polled{};
  const Core& aic = machine_.core(CoreId::Aic);
  for (const CoreId core : kVectorCores) {
    const Ring& ring = rings_[ordinal(core)];
    polled[ordinal(core)] = std::any_of(aic.polled().begin(), aic.polled().end(), [&](const Core::PolledLine& line) {
      return line.address == headOf(ring.lastLook).begin.line();
    });
    if (!inService_ && !ring.unserved.empty() && ring.unserved.front().slot == ring.lastLook &&
        ring.unserved.front().function == Function::IterateAll) {
      view.outOfTurn = core;
    }
  }
  if (std::holds_alternative<Core::AwaitsChange>(aic.wait()) && regions_[1].ring.bytes != 0 && polled[0] != polled[1]) {
    view.lockedBy = polled[0] ? CoreId::Aiv0 : CoreId::Aiv1;
  }
  return view;
}

}  // namespace kfcheck
