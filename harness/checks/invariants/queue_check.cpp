#include "harness/checks/invariants/queue_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kfcheck {
namespace {

std::string_view reasonFor(Refusal refusal) {
  constexpr std::array<std::string_view, ordinal(Refusal::BadCopy) + 1> kReasons{
      "no service has its id",
      "the service has no such function",
      "no object has its instance id",
      "the object's configuration switches the call off",
      "the call does not suit the object's layout",
      "only an ibShare IterateAll can be fake",
      "the object has no tiling",
      "an address or a size in it leads outside memory",
      "its batch counts or axes are not positive",
      "the copy leaves global memory or L1"};
  return kReasons[ordinal(refusal)];
}

}  // namespace

QueueCheck::QueueCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  RingMonitor& ring = watched.ring;
  ring.senderLooked.connect<&QueueCheck::onSenderLooked>(this);
  ring.posted.connect<&QueueCheck::onPosted>(this);
  ring.receiverLooked.connect<&QueueCheck::onReceiverLooked>(this);
  ring.received.connect<&QueueCheck::onReceived>(this);
  ring.rolledBack.connect<&QueueCheck::onRolledBack>(this);
  ring.serving.connect<&QueueCheck::onServing>(this);
  ring.freed.connect<&QueueCheck::onFreed>(this);
  watched.protocol.refused.connect<&QueueCheck::onRefused>(this);
  ledger.done.connect<&QueueCheck::onDone>(this);
}

uint64_t QueueCheck::slotNumber(CoreId core, Address slot) const {
  return (slot - watched_.regionsOf(core).ring.begin) / kMessageBytes;
}

bool QueueCheck::requireInRing(CoreId actor, const Visit& visit) {
  const CoreId core = visit.ring;
  const Address slot = visit.slot;
  const Range ring = watched_.regionsOf(core).ring;
  if (ring.bytes == 0 || ring.contains(slot)) {
    return true;
  }
  const std::string_view end = actor == CoreId::Aic ? "receiver" : "sender";
  if (!std::exchange(reportedDerailment_[ordinal(core)], true)) {
    watched_.reportHere(
        actor, {.check = Check::QueueSlotOutsideRing,
                .subject = Subject(end),
                .message = fmt::format("The {} of {}'s ring comes to slot {}, but the ring has slots 0 to {}.", end,
                                       name(core), static_cast<int64_t>(slot - ring.begin) / int64_t{kMessageBytes},
                                       watched_.limits.ringSlots - 1),
                .site = visit.movedAt});
  }
  return false;
}

void QueueCheck::walk(Walk& end, const Visit& visit) const {
  const CoreId core = visit.ring;
  const uint64_t expected = end.last ? (slotNumber(core, *end.last) + 1) % watched_.limits.ringSlots : 0;
  if (slotNumber(core, visit.slot) != expected && end.irregularAt == CodeSite::None) {
    end.irregularAt = visit.movedAt;
  }
  end.last = visit.slot;
}

CodeSite QueueCheck::suspect(CoreId core) const {
  const Ring& ring = rings_[ordinal(core)];
  return ring.sender.irregularAt != CodeSite::None ? ring.sender.irregularAt : ring.receiver.irregularAt;
}

void QueueCheck::onSenderLooked(const Visit& visit) { requireInRing(visit.ring, visit); }

void QueueCheck::onPosted(const Visit& visit, const Post& post) {
  const CoreId core = visit.ring;
  const Address slot = post.slot;
  if (!requireInRing(core, visit) || ledger_.derailed(core)) {
    return;
  }
  walk(rings_[ordinal(core)].sender, visit);
  // The ledger has this message already, as the last.
  const std::deque<Posted>& queued = ledger_.queued(core);
  const bool couldCollide = queued.size() > watched_.limits.ringSlots || suspect(core) != CodeSite::None;
  if (couldCollide &&
      std::any_of(queued.begin(), queued.end() - 1, [&](const Posted& posted) { return posted.slot == slot; })) {
    watched_.reportHere(core, {.check = Check::QueueSlotReused,
                               .subject = "slot",
                               .message = fmt::format("{} is given slot {}, whose message has not been served.",
                                                      name(core), slotNumber(core, slot)),
                               .site = suspect(core)});
  }
}

void QueueCheck::reportRollback(const Visit& next) {
  const CoreId core = next.ring;
  reportedDerailment_[ordinal(core)] = true;
  watched_.reportHere(
      CoreId::Aic,
      {.check = Check::QueueRollback,
       .subject = "slot",
       .message = fmt::format("After a rollback of slot {} of {}'s ring, the next receive does not give that message.",
                              slotNumber(core, *rings_[ordinal(core)].receiver.last), name(core)),
       .site = next.movedAt});
}

void QueueCheck::onReceived(const Visit& visit) {
  const CoreId core = visit.ring;
  const Address slot = visit.slot;
  Ring& ring = rings_[ordinal(core)];
  refused_ = false;
  if (reportedDerailment_[ordinal(core)]) {
    return;
  }
  if (std::exchange(ring.rolledBack, false)) {
    if (slot != ring.receiver.last) {
      reportRollback(visit);
    }
    return;
  }
  if (!requireInRing(CoreId::Aic, visit)) {
    return;
  }
  walk(ring.receiver, visit);
  const std::deque<Posted>& queued = ledger_.queued(core);
  const auto posted = std::find_if(queued.begin(), queued.end(), [&](const Posted& each) { return each.slot == slot; });
  if (posted == queued.end() || !holdsHeadOf(*posted)) {
    reportedDerailment_[ordinal(core)] = true;
    watched_.reportHere(
        CoreId::Aic,
        {.check = Check::QueuePhantom,
         .subject = "slot",
         .message = fmt::format("The cube core takes slot {} of {}'s ring for a message, but none has arrived there.",
                                slotNumber(core, slot), name(core))});
  } else if (posted != queued.begin()) {
    reportedDerailment_[ordinal(core)] = true;
    watched_.reportHere(
        CoreId::Aic,
        {.check = Check::QueueOutOfOrder,
         .subject = "slot",
         .message = fmt::format("The cube core receives slot {} of {}'s ring while an older message waits in slot {}.",
                                slotNumber(core, slot), name(core), slotNumber(core, queued.front().slot)),
         .site = suspect(core)});
  }
}

void QueueCheck::onReceiverLooked(const Visit& visit) {
  Ring& ring = rings_[ordinal(visit.ring)];
  ring.looked = visit;
  if (reportedDerailment_[ordinal(visit.ring)]) {
    return;
  }
  if (!ring.rolledBack) {
    requireInRing(CoreId::Aic, visit);
  } else if (!watched_.regionsOf(visit.ring).ring.contains(visit.slot)) {
    reportRollback(visit);
  }
}

void QueueCheck::onRolledBack(const Visit& visit) { rings_[ordinal(visit.ring)].rolledBack = true; }

bool QueueCheck::holdsHeadOf(const Posted& posted) const {
  const Range head = bytesOf(spanOf(watched_.wire, Field::Head), posted.slot);
  // The whole line, as the cube core reads it, so that this look adds nothing to what the explorer sees of a move.
  const std::span<const std::byte> inMemory = watched_.machine.memory()
                                                  .read({head.begin.line(), kCacheLineBytes})
                                                  .subspan(head.begin - head.begin.line(), head.bytes);
  return std::equal(inMemory.begin(), inMemory.end(), &posted.message.bytes()[head.begin - posted.slot]);
}

void QueueCheck::requireIntact(const Posted& posted) {
  const std::span<const std::byte> inMemory = watched_.machine.memory().read({posted.slot, kMessageBytes});
  // Only the head word of a QUIT is written.
  if (posted.function != Function::Quit &&
      !std::equal(inMemory.begin(), inMemory.end(), posted.message.bytes().begin())) {
    watched_.findings.add(CoreId::Aic, {Check::QueueCorrupted, "body",
                                        fmt::format("{} has changed in its slot since it was posted.", posted.kind())});
  }
}

void QueueCheck::onServing(CoreId core) {
  const Posted* posted = ledger_.inHand();
  if (posted == nullptr || reportedDerailment_[ordinal(core)]) {
    return;
  }
  requireIntact(*posted);
  if (posted->function != Function::IterateAll ||
      !watched_.tensors.plan().takesTurns(watched_.scenario.object(posted->instance).signature)) {
    return;
  }
  if (std::exchange(nextTurn_, sibling(core)) != core) {
    watched_.reportHere(CoreId::Aic, {Check::QueueTurnOrder, "ibShare",
                                      fmt::format("{}'s IterateAll on an ibShare object is served in {}'s turn.",
                                                  name(core), name(sibling(core)))});
  }
}

void QueueCheck::onRefused(CoreId /*core*/, Refusal refusal) {
  refused_ = true;
  if (const Posted* posted = ledger_.inHand()) {
    watched_.findings.add(CoreId::Aic,
                          {Check::QueueRefused, Subject(reasonFor(refusal)),
                           fmt::format("The cube core refuses {}: {}.", posted->kind(), reasonFor(refusal))});
  }
}

void QueueCheck::onDone(const Posted& posted) {
  // A release's dispatcher frees a raw message that it has no use for, and cannot say so.
  if (!ledger_.isServing() && !refused_ && posted.function) {
    watched_.reportHere(CoreId::Aic,
                        {Check::QueueLost, "dropped", fmt::format("{} is freed without being served.", posted.kind())});
  }
}

void QueueCheck::onFreed(CoreId core, Address slot) {
  const Posted* posted = ledger_.inHand();
  if (posted == nullptr || reportedDerailment_[ordinal(core)] || !holdsHeadOf(*posted)) {
    return;
  }
  // The sender may have seen the slot free, and filled it with the same head word, before free returned.
  const std::deque<Posted>& queued = ledger_.queued(core);
  if (std::none_of(queued.begin(), queued.end(), [&](const Posted& later) { return later.slot == slot; })) {
    watched_.reportHere(CoreId::Aic, {Check::QueueFreeNotVisible, "slot",
                                      fmt::format("Slot {} of {}'s ring still looks taken in memory when free returns.",
                                                  slotNumber(core, slot), name(core))});
  }
}

void QueueCheck::neverServed(CoreId core) {
  if (ledger_.queued(core).empty() || reportedDerailment_[ordinal(core)]) {
    return;
  }
  Ring& ring = rings_[ordinal(core)];
  if (ring.rolledBack && ring.looked.slot != ring.receiver.last) {
    reportRollback(ring.looked);
  } else {
    if (!ring.rolledBack) {
      walk(ring.receiver, ring.looked);
    }
    const Posted& oldest = ledger_.queued(core).front();
    watched_.findings.add(
        oldest.place, {.check = Check::QueueLost,
                       .subject = "unseen",
                       .message = fmt::format("{} lies in slot {} of {}'s ring, and the cube core never receives it.",
                                              oldest.kind(), slotNumber(core, oldest.slot), name(core)),
                       .site = suspect(core)});
  }
}

}  // namespace kfcheck
