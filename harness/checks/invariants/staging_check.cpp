#include "harness/checks/invariants/staging_check.h"

#include <fmt/core.h>

#include <algorithm>

namespace kfcheck {
namespace {

bool isSyncIterate(const Posted& posted) {
  return posted.function == Function::Iterate && posted.message.get(Field::Sync) != 0;
}

/// A later release covers a block that is kept. Only a kernel that stages little else comes to hang on one of Init,
/// of a fake message or of a synchronous Iterate (rule C22), and then the hang is the error.
bool mayKeepItsBlock(const Posted& posted) {
  const bool computes = posted.request && !posted.request->fake && !posted.request->isSyncIterate();
  return !computes && posted.function != Function::CopyToL1 && posted.function != Function::CopyToL1AsNz;
}

}  // namespace

StagingCheck::StagingCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  watched.protocol.reserving.connect<&StagingCheck::onReserving>(this);
  watched.protocol.reserved.connect<&StagingCheck::onReserved>(this);
  watched.protocol.copying.connect<&StagingCheck::onCopying>(this);
  watched.ring.released.connect<&StagingCheck::onReleased>(this);
  watched.cube.signals.accessing.connect<&StagingCheck::onAccessing>(this);
  watched.machine.signals().scalarAccess.connect<&StagingCheck::onScalarAccess>(this);
  ledger.done.connect<&StagingCheck::onDone>(this);
}

void StagingCheck::onReserving(CoreId core, uint64_t bytes) { ringOf(core).wanted = bytes; }

void StagingCheck::onReserved(CoreId core, const StagedBlock& block) {
  Ring& ring = ringOf(core);
  ring.wanted.reset();
  if (const Range area = watched_.regionsOf(core).staging; area.bytes != 0 && !area.contains(block.range)) {
    watched_.findings.add(
        core, {Check::StagingOutsideRing, "block",
               fmt::format("{} is given a block of {} bytes that ends outside its staging ring of {}.", name(core),
                           block.range.bytes, area.bytes)});
  }
  // Blocks follow each other round the ring, so a new one meets the oldest first, unless it has just wrapped.
  const bool wrapped = !ring.blocks.empty() && block.range.begin < ring.blocks.back().staged.range.end();
  const size_t end = wrapped ? ring.blocks.size() : std::min(ring.blocks.size(), ring.released + 1);
  for (size_t live = ring.released; live < end; ++live) {
    if (ring.blocks[live].staged.range.overlaps(block.range)) {
      watched_.findings.add(
          core, {.check = Check::StagingOverlap,
                 .subject = "unreleased",
                 .message = fmt::format(
                     "{} is given {} bytes of its staging ring that hold a block which has not been released.",
                     name(core), block.range.bytes),
                 .quirk = watched_.shipped() ? std::optional(Quirk::ReleaseWordAmbiguous) : std::nullopt});
      break;
    }
  }
  ring.blocks.push_back({block, ring.blocks.empty() ? 0 : ring.blocks.back().lap + (wrapped ? 1 : 0)});
}

void StagingCheck::onCopying(CoreId core, Range range, Access kind) {
  const std::vector<Block>& blocks = ringOf(core).blocks;
  if (kind == Access::Store && !blocks.empty() && watched_.regionsOf(core).staging.contains(range.begin) &&
      !blocks.back().staged.range.contains(range)) {
    watched_.findings.add(core, {Check::StagingOutsideRing, "data",
                                 fmt::format("{} copies {} bytes into a staged block of {}.", name(core), range.bytes,
                                             blocks.back().staged.range.bytes)});
  }
}

bool StagingCheck::releaseUpTo(Ring& ring, Mark mark, const Posted& posted) {
  for (size_t block = posted.blocksReserved; block > ring.released; --block) {
    if (ring.blocks[block - 1].staged.mark == mark) {
      ring.released = block;
      return true;
    }
  }
  return false;
}

void StagingCheck::onReleased(CoreId core, Mark mark) {
  const Posted* posted = ledger_.inHand();
  if (posted == nullptr) {
    return;
  }
  Ring& ring = ringOf(posted->sender());
  const bool carried = mark != Mark::None && mark == posted->message.mark();
  const bool repeated = ring.released != 0 && ring.blocks[ring.released - 1].staged.mark == mark;
  const bool known = releaseUpTo(ring, mark, *posted);
  // The shipped client's first post carries a mark of 0 for no block (Q6). That is no finding until it causes a hang.
  const bool forNoBlock = carried && !known && mark == Mark{0};
  ringOf(core).releasedZero = forNoBlock;
  if (core != posted->sender() && !forNoBlock) {
    watched_.reportHere(CoreId::Aic,
                        {Check::StagingWrongOwner,
                         watched_.scenario.object(posted->instance).signature.isShared() ? "shared object" : "object",
                         fmt::format("The mark of {}'s {} is written to {}'s release word.", name(posted->sender()),
                                     posted->kind(), name(core))});
  } else if (!known && !carried && !repeated) {
    watched_.reportHere(CoreId::Aic, {Check::StagingBadMark, "mark",
                                      fmt::format("Serving {} releases mark {}, which names no staged block.",
                                                  posted->kind(), static_cast<int32_t>(mark))});
  }
}

void StagingCheck::onAccessing(const Engine& /*engine*/, Role role, TensorView /*view*/, Range range) {
  const Request* request = ledger_.request();
  if (request == nullptr || role == Role::C) {
    return;
  }
  const Posted& posted = *ledger_.inHand();
  const std::optional<StagedOperand>& operand = posted.staged[ordinal(role)];
  const Ring& ring = ringOf(posted.sender());
  if (!operand || !operand->range.overlaps(range) || ordinal(operand->block) >= ring.released) {
    return;
  }
  const size_t lapsSince = ring.blocks.back().lap - ring.blocks[ordinal(operand->block)].lap;
  const bool reused = lapsSince > 1 || (lapsSince == 1 && range.begin < ring.blocks.back().staged.range.end());
  // A synchronous caller reserves nothing meanwhile but its result tiles. They do harm only once they wrap onto the
  // input.
  watched_.reportHere(
      CoreId::Aic,
      {.check = reused ? Check::StagingOverlap : Check::StagingEarlyRelease,
       .subject = Subject(posted.kind()),
       .message = fmt::format("For {}, the engine reads {} from a staged block that has been {}.", posted.kind(),
                              spell(role), reused ? "released and handed out again" : "released"),
       .severity = reused || request->asynchronous ? Severity::Error : Severity::Warning,
       .quirk = request->isSyncIterate() ? std::optional(Quirk::SyncInputsNotReleased) : std::nullopt});
}

void StagingCheck::onScalarAccess(Core& core, Range range, Access /*kind*/) {
  const Posted* posted = ledger_.inHand();
  if (core.id() == CoreId::Aic && ledger_.isServing() && posted->function == Function::Init &&
      watched_.regionsOf(posted->sender()).staging.contains(range) &&
      ringOf(posted->sender()).released >= posted->blocksReserved) {
    watched_.reportHere(CoreId::Aic, {Check::StagingEarlyRelease, Subject(posted->kind()),
                                      "The service reads Init's tiling from a staged block that has been released."});
  }
}

void StagingCheck::onDone(const Posted& posted) {
  Ring& ring = ringOf(posted.sender());
  ring.served = posted.blocksReserved;
  if (posted.function != Function::Quit && ring.served > ring.released && ring.blocks[ring.served - 1].keptBy.empty() &&
      ring.blocks[ring.served - 1].staged.mark == posted.message.mark()) {
    Block& last = ring.blocks[ring.served - 1];
    last = {last.staged, last.lap, posted.kind(), posted.place, mayKeepItsBlock(posted)};
  }
  // A synchronous run may hold its blocks until it ends.
  if (isSyncIterate(posted) || posted.function == Function::GetTensorC) {
    return;
  }
  for (size_t next = std::max(ring.judged, ring.released); next < ring.served; ++next) {
    if (const Block& block = ring.blocks[next]; !block.keptBy.empty()) {
      watched_.findings.add(block.place,
                            {.check = Check::StagingUnreleased,
                             .subject = Subject(block.keptBy),
                             .message = fmt::format("The staged block of {} is never released.", block.keptBy),
                             .severity = block.mayBeKept ? Severity::Warning : Severity::Error});
      break;
    }
  }
  ring.judged = ring.served;
}

std::optional<StagingCheck::Shortage> StagingCheck::shortageOf(CoreId core) const {
  const Ring& ring = rings_[ordinal(core)];
  if (!ring.wanted) {
    return std::nullopt;
  }
  const std::string wanted = fmt::format("{} bytes of its staging ring", *ring.wanted);
  if (*ring.wanted > watched_.limits.stagingBytes) {
    return Shortage{"staging, too large", fmt::format("{}, which has only {}", wanted, watched_.limits.stagingBytes),
                    std::nullopt};
  }
  const auto kept = std::find_if(ring.blocks.begin() + static_cast<ptrdiff_t>(ring.released), ring.blocks.end(),
                                 [](const Block& block) { return !block.keptBy.empty(); });
  if (kept != ring.blocks.end()) {
    const bool init = kept->keptBy == name(Function::Init);
    const bool sync = kept->keptBy.starts_with("synchronous");
    return Shortage{
        "staging, " + kept->keptBy, fmt::format("{}, but the block of its {} is never released", wanted, kept->keptBy),
        init || sync ? std::optional(init ? Quirk::InitNotReleased : Quirk::SyncInputsNotReleased) : std::nullopt};
  }
  if (ring.releasedZero) {
    return Shortage{"staging, mark 0", wanted + ", but a mark of 0 has overwritten the last release",
                    Quirk::MarkStartsAtZero};
  }
  if (watched_.shipped() && ledger_.queued(core).empty()) {
    return Shortage{
        "staging, wrap",
        wanted + (ring.released == ring.blocks.size() ? ", which is empty" : ", which its own unsent request holds"),
        Quirk::WrapNeverFindsRoom};
  }
  return Shortage{"staging", wanted, std::nullopt};
}

}  // namespace kfcheck
