#include "properties/explore/footprint.h"

#include <algorithm>

namespace kfcheck {
namespace {

/// Stands for the contents of the Fix pipe, at which the event check looks. No memory lies there.
constexpr Range kFixPipeContents{{1}, 1};

void extend(std::vector<Range>& ranges, Range range) {
  if (!ranges.empty() && ranges.back().end() == range.begin) {
    ranges.back().bytes += range.bytes;
  } else if (ranges.empty() || !ranges.back().contains(range)) {
    ranges.push_back(range);
  }
}

void addOnce(std::vector<Address>& lines, Address line) {
  if (std::find(lines.begin(), lines.end(), line) == lines.end()) {
    lines.push_back(line);
  }
}

bool hasDirtyLine(Core& core) {
  const std::vector<CachedLine>& lines = core.cache().lines();
  return std::any_of(lines.begin(), lines.end(), [](const CachedLine& line) { return line.dirtyBytes != 0; });
}

}  // namespace

FootprintRecorder::FootprintRecorder(const Watched& watched) : watched_(watched) {
  for (const TensorInstance& tensor : watched.tensors.plan().instances) {
    sharesOutputs_ = sharesOutputs_ || (!tensor.owner && (tensor.initial != TensorInstance::Initial::TestData ||
                                                          watched.scenario.tensor(tensor.id).shared.value_or(false)));
  }
  MachineSignals& machine = watched.machine.signals();
  machine.operating.connect<&FootprintRecorder::onOperating>(this);
  machine.notifyIssued.connect<&FootprintRecorder::onNotifyIssued>(this);
  ProtocolSignals& protocol = watched.protocol;
  protocol.account.allocating.connect<&FootprintRecorder::onAllocating>(this);
  protocol.account.allocated.connect<&FootprintRecorder::onAllocated>(this);
  protocol.reserving.connect<&FootprintRecorder::onReserving>(this);
  protocol.reserved.connect<&FootprintRecorder::onReserved>(this);
  // A poll that finds nothing races with the write that it waits for.
  contendOn(protocol.account.foundEmpty);
  contendOn(protocol.account.rolledBack);
  contendOn(machine.staleLoad);
  // A late wait may let a counter overflow.
  contendOn(machine.eventConsumed);
  // The checkers compare these with what the other end has done.
  contendOn(protocol.account.released);
  contendOn(protocol.account.freed);
}

bool FootprintRecorder::isContendedLanding(PinnedMove move) const {
  const auto* transfer = std::get_if<Transfer>(&watched_.machine.core(move.core).pipe(*pipeOf(move)).front());
  return transfer == nullptr || transfer->isPost || touchesProtocolWords(watched_.regions, transfer->extent());
}

void FootprintRecorder::beginMove(PinnedMove move, const CoreHistories::Pending& pending) {
  Core& core = watched_.machine.core(move.core);
  footprint_.move = move;
  footprint_.reads.clear();
  footprint_.writes.clear();
  footprint_.reliedOn.clear();
  complaintsBefore_ = watched_.findings.complaints();
  polledForRoom_ = false;
  fetched_.clear();
  cleaning_.reset();
  if (const std::optional<PipeId> pipe = pipeOf(move)) {
    footprint_.contended = isContendedLanding(move);
    footprint_.ticket = core.pipe(*pipe).next();
    if (pipe == PipeId::Fix) {
      footprint_.writes.push_back(kFixPipeContents);
    }
    return;
  }
  // A dirty line can go out at any time, so the core races with its own cache.
  footprint_.contended =
      move.kind == MoveKind::Evict || hasDirtyLine(core) || (sharesOutputs_ && move.core != CoreId::Aic);
  for (const PipeId pipe : kPipes) {
    footprint_.issuedBefore[ordinal(pipe)] = core.pipe(pipe).lastIssued();
  }
  for (Address line = pending.range.begin.line(); line < pending.range.end(); line = line + kCacheLineBytes) {
    const CachedLine* cached = core.cache().find(line);
    if (cached == nullptr && (pending.operation == Operation::Access || pending.operation == Operation::Preload)) {
      fetched_.push_back(line);
    } else if (cached != nullptr && pending.operation == Operation::Dcci) {
      cleaning_ = line;
    }
  }
}

void FootprintRecorder::onRead(Range range) {
  extend(footprint_.reads, range);
  // An eviction just before a dcci matters only if it parts the write-back from a look at something else.
  if (cleaning_ && !Range{*cleaning_, kCacheLineBytes}.contains(range)) {
    addOnce(footprint_.reliedOn, *cleaning_);
  }
}

void FootprintRecorder::onWrite(Range range) {
  extend(footprint_.writes, range);
  // The oracle judges a core's write to a tensor by what the other core has asked for.
  footprint_.contended |= footprint_.move.kind == MoveKind::Run && watched_.machine.map().isGlobal(range);
}

void FootprintRecorder::useCache(Range range) {
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    onRead({line, kCacheLineBytes});
    if (std::find(fetched_.begin(), fetched_.end(), line) == fetched_.end()) {
      addOnce(footprint_.reliedOn, line);
    }
  }
}

void FootprintRecorder::onOperating(Core& core, Operation operation, Range range) {
  if ((operation == Operation::Loaded || operation == Operation::Stored) &&
      watched_.machine.map().ssbuf.contains(range)) {
    // Another core sees it at once, and the checkers follow each access.
    footprint_.contended = true;
  } else if (operation == Operation::Loaded || operation == Operation::Stored || operation == Operation::Preloaded) {
    useCache(range);
    // A release does not say when it polls or frees, so any look at the protocol's words may be a race.
    footprint_.contended |= watched_.modelDispatcher == nullptr && touchesProtocolWords(watched_.regions, range);
    polledForRoom_ = polledForRoom_ || (core.id() != CoreId::Aic && waitingForRoom_[ordinal(core.id())]);
  } else if (operation == Operation::LoadStatic) {
    onRead(range);
  } else if (operation == Operation::StoreStatic) {
    extend(footprint_.writes, range);
    footprint_.contended = true;
  }
}

void FootprintRecorder::onNotifyIssued(Core& core, PipeId pipe, Notification /*notification*/) {
  if (core.id() == CoreId::Aic && pipe != PipeId::Fix) {
    onRead(kFixPipeContents);
  }
}

// Nobody else writes a slot that is free.
void FootprintRecorder::onAllocated(CoreId core, Address /*slot*/, const RingCursor& /*before*/) {
  waitingForRoom_[ordinal(core)] = polledForRoom_ = false;
}

// The release word may move on at any time, and the staging check compares the block with the releases.
void FootprintRecorder::onReserved(CoreId core, const StagedBlock& /*block*/) {
  waitingForRoom_[ordinal(core)] = false;
  footprint_.contended = true;
}

const MoveFootprint& FootprintRecorder::endMove() {
  footprint_.contended |=
      polledForRoom_ || watched_.findings.complaints() != complaintsBefore_ || watched_.machine.halted();
  return footprint_;
}

}  // namespace kfcheck
