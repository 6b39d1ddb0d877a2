#include "properties/explore/state_reader.h"

#include <algorithm>

namespace kfcheck {

StateReader::StateReader(const Watched& watched, Checkers& checkers, MemoryDigest& memory, Forgetting forgetting)
    : watched_(watched), checkers_(checkers), memory_(memory), histories_(watched, forgetting != Forgetting::Nothing) {
  memory.beginRun(watched.machine.memory());
  if (forgetting == Forgetting::HistoryAndSpentPolls && watched.modelDispatcher != nullptr) {
    spentPolls_.emplace(watched);
  }
  MachineSignals& signals = watched.machine.signals();
  signals.transferIssued.connect<&StateReader::onTransferIssued>(this);
  signals.notifyIssued.connect<&StateReader::onNotifyIssued>(this);
  signals.eventRaised.connect<&StateReader::onEventRaised>(this);
}

void StateReader::beginMove(PinnedMove move) {
  move_ = move;
  oldestPost_ = watched_.machine.core(move.core).pipe(PipeId::Mte3).next();
}

void StateReader::endMove() {
  memory_.settle();
  if (move_.kind == MoveKind::LandPiece) {
    uint32_t& landed = contents(move_.core, PipeId::Mte3).landedPieces;
    landed =
        watched_.machine.core(move_.core).pipe(PipeId::Mte3).hasLanded(oldestPost_) ? 0 : landed | 1U << move_.index;
  }
}

void StateReader::onRead(Range range) {
  // Only the checkers read a ring past the cache, and all that they keep of it is a finding.
  const auto inRings = [&](const CoreRegions& ofCore) { return ofCore.rings.contains(range); };
  if (move_.kind == MoveKind::Run && std::none_of(watched_.regions.begin(), watched_.regions.end(), inRings)) {
    histories_.add(move_.core, memory_.of(range));
  }
}

void StateReader::onTransferIssued(Core& core, PipeId pipe, const Transfer& transfer) {
  issue(core.id(), pipe,
        Digest::ofBytes(transfer.data)
            .add(transfer.destination, transfer.rows, transfer.pitch, reinterpret_cast<uintptr_t>(transfer.combine)));
}

void StateReader::onNotifyIssued(Core& core, PipeId pipe, Notification notification) {
  issue(core.id(), pipe, Digest::of(notification.id, notification.audience));
}

void StateReader::issue(CoreId core, PipeId pipe, Digest item) {
  contents(core, pipe).items.push_back(item);
  histories_.add(core, item);
}

void StateReader::onEventRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe) {
  Digest& raised = raised_[ordinal(receiver.id())][ordinal(id)];
  allRaised_.exclude(raised);
  // Which of two vector cores completed their joint notification leaves no trace.
  raised.add(receiver.id(), id, sender == CoreId::Aic ? std::optional(pipe) : std::nullopt);
  allRaised_.include(raised);
}

Digest StateReader::ofPipe(Core& core, PipeId id) {
  const Pipe& pipe = core.pipe(id);
  const PipeContents& known = contents(core.id(), id);
  Digest digest = Digest::of(pipe.next(), known.landedPieces);
  for (size_t item = ordinal(pipe.next()) - 1; item < ordinal(pipe.lastIssued()); ++item) {
    digest.add(known.items[item]);
  }
  return digest;
}

Digest StateReader::ofCore(Core& core) {
  Digest digest = Digest::of(checkers_.liveness().phaseOf(core.id()), core.wait().index());
  if (const auto* event = std::get_if<Core::AwaitsEvent>(&core.wait())) {
    digest.add(event->id);
  } else if (const auto* dma = std::get_if<Core::AwaitsPipe>(&core.wait())) {
    digest.add(dma->pipe, dma->ticket);
  }
  for (const PipeId pipe : kPipes) {
    digest.add(ofPipe(core, pipe));
  }
  for (const CachedLine& line : core.cache().lines()) {
    if (spentPolls_ && core.id() == CoreId::Aic && spentPolls_->isSpent(line)) {
      continue;
    }
    digest.include(Digest::ofBytes(line.bytes)
                       .add(line.address + (core.cache().isStale(line) ? 2 : 0) + (line.loadedSinceFill ? 1 : 0),
                            line.dirtyBytes));
  }
  if (core.id() == CoreId::Aic && histories_.isBoundToProgress() &&
      !std::holds_alternative<Core::AwaitsChange>(core.wait())) {
    return digest;
  }
  // Once one polled line has changed, the core will poll again, whichever it was.
  if (core.polledLineChanged()) {
    return digest.add(true);
  }
  for (const Core::PolledLine& line : core.polled()) {
    digest.include(Digest::of(line.address));
  }
  return digest;
}

Digest StateReader::state() {
  Digest digest = Digest::of(memory_.whole(), histories_.all(), allRaised_, digestOf(watched_.findings));
  for (const CoreId core : kCores) {
    digest.add(ofCore(watched_.machine.core(core)));
  }
  return digest;
}

Digest StateReader::outcome(Ending ending) { return finalState(ending, digestOf(watched_.findings), memory_.whole()); }

Digest StateReader::circumstances(PinnedMove move) {
  Core& core = watched_.machine.core(move.core);
  if (const std::optional<PipeId> pipe = pipeOf(move)) {
    return contents(move.core, *pipe).items[ordinal(core.pipe(*pipe).next()) - 1];
  }
  const Range next = pending(move.core).range;
  const bool isShared = watched_.machine.map().isGlobal(next) || watched_.machine.map().ssbuf.contains(next.begin);
  return Digest::of(move.core, histories_.recent(move.core), core.wait().index(),
                    isShared ? memory_.ofLine(next.begin.line()) : Digest());
}

}  // namespace kfcheck
