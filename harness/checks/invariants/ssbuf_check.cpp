#include "harness/checks/invariants/ssbuf_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/vocabulary.h"

namespace kfcheck {

SsbufCheck::SsbufCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  if (!watched.machine.launch().usesSsbuf()) {
    return;
  }
  MachineSignals& signals = watched.machine.signals();
  signals.ssbufAccess.connect<&SsbufCheck::onAccess>(this);
  signals.transferIssued.connect<&SsbufCheck::onTransfer>(this);
  signals.eventConsumed.connect<&SsbufCheck::onEventConsumed>(this);
  watched.ring.freed.connect<&SsbufCheck::onFreed>(this);
  watched.cube.signals.accessing.connect<&SsbufCheck::onAccessing>(this);
  ledger.done.connect<&SsbufCheck::onDone>(this);
}

void SsbufCheck::onAccess(Core& core, Range range, Access kind) {
  if (core.id() == CoreId::Aic) {
    if (kind == Access::Load) {
      requireWritten(range);
    }
  } else if (const Range ring = watched_.regionsOf(core.id()).ring; kind == Access::Store && ring.contains(range)) {
    senderStores(core.id(), {range.begin.value - (range.begin - ring.begin) % kMessageBytes}, range);
  }
}

// Two cores launched, QUIT stores its head, the cube core reads the old count, QUIT stores 2: any count but 1 means the
// same, so nothing goes wrong. A QUIT is therefore judged by whether the kernel ends, here and in requireWritten().
void SsbufCheck::senderStores(CoreId core, Address slot, Range range) {
  const std::deque<Posted>& queued = ledger_.queued(core);
  if (!queued.empty() && queued.back().slot == slot && queued.back().function != Function::Quit) {
    watched_.reportHere(
        core, {Check::QueueCorrupted, "after the head",
               fmt::format("{} stores byte {} of {} after its head word, when the cube core may have read it.",
                           name(core), range.begin - slot, queued.back().kind())});
  }
  std::bitset<kMessageBytes>& written = written_[slot];
  for (uint64_t byte = range.begin - slot; byte < std::min(range.end() - slot, kMessageBytes); ++byte) {
    written.set(byte);
  }
}

void SsbufCheck::requireWritten(Range range) {
  const Posted* posted = ledger_.inHand();
  if (!ledger_.isServing() || posted->function == Function::Quit ||
      !Range{posted->slot, kMessageBytes}.contains(range)) {
    return;
  }
  const std::bitset<kMessageBytes>& written = written_[posted->slot];
  for (uint64_t byte = range.begin - posted->slot; byte < range.end() - posted->slot; ++byte) {
    if (!written[byte]) {
      watched_.reportHere(CoreId::Aic,
                          {Check::QueueUnwritten, Subject(posted->kind()),
                           fmt::format("The cube core reads byte {} of {}, which {} has not stored for this message.",
                                       byte, posted->kind(), name(posted->sender()))});
      return;
    }
  }
}

void SsbufCheck::onTransfer(Core& core, PipeId pipe, const Transfer& transfer) {
  const Range l1 = watched_.machine.map().l1;
  if (core.id() == CoreId::Aic || !l1.contains(transfer.destination)) {
    return;
  }
  const Effect* effect = ledger_.current(core.id()).effect;
  const Request* request = effect != nullptr ? effect->request.get() : nullptr;
  // All objects and both cores put their inputs in the same place.
  if (request == nullptr || request != ledger_.request()) {
    watched_.reportHere(
        core.id(),
        {Check::MemoryUnorderedCopy, "into L1",
         fmt::format(
             "{} copies an input into L1 while the cube core is not waiting for it, and may be reading another there.",
             name(core.id()))});
    return;
  }
  lastCopy_[ordinal(core.id())] = {request->number, Ticket{ordinal(core.pipe(pipe).lastIssued()) + 1}};
  if (!request->asked.tiling || !watched_.hasOwnEngine) {
    return;
  }
  const L1Inputs buffers = l1InputsOf(*request->signature, *request->asked.tiling);
  const Range written{{transfer.destination - l1.begin}, transfer.extent().bytes};
  if (std::none_of(buffers.begin(), buffers.end(), [&](Range buffer) { return buffer.contains(written); })) {
    watched_.reportHere(core.id(), {Check::MemoryOutOfBounds, "input in L1",
                                    fmt::format("{} copies {} bytes into L1 that lie in no one buffer of the engine.",
                                                name(core.id()), written.bytes)});
  }
}

void SsbufCheck::onEventConsumed(Core& core, EventId id) {
  if (core.id() == CoreId::Aic && ledger_.isServing() && isPairFlag(id)) {
    const CoreId sender = ledger_.inHand()->sender();
    ubIsFree_ = ubIsFree_ || (vectorCoreOf(id) == sender && id != inputsInL1Flag(sender));
  }
}

void SsbufCheck::onAccessing(const Engine& engine, Role role, TensorView view, Range /*range*/) {
  const Request* request = ledger_.request();
  if (request == nullptr) {
    return;
  }
  const CoreId sender = ledger_.inHand()->sender();
  if (view.space == TensorView::Space::Ub && !ubIsFree_) {
    watched_.reportHere(
        CoreId::Aic, {Check::MemoryUnorderedCopy, "into UB",
                      fmt::format("The engine writes a result into {}'s UB before that core has said that it is free.",
                                  name(sender))});
  }
  const InputCopy copy = lastCopy_[ordinal(sender)];
  const bool hasArrived =
      copy.call >= request->number && watched_.machine.core(sender).pipe(PipeId::Mte3).hasLanded(copy.ticket);
  if (engine.l1Inputs()[ordinal(role)].bytes != 0 && request->startsRun() && !hasArrived) {
    watched_.reportHere(CoreId::Aic,
                        {Check::MemoryUnorderedCopy, request->partialSum ? "out of L1, partial sum" : "out of L1",
                         fmt::format("For {}, the engine reads {} from L1 before {}'s copy has arrived there.",
                                     ledger_.inHand()->kind(), spell(role), name(sender))});
  }
}

}  // namespace kfcheck
