#include "harness/kernel/races/memory_history.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace kfcheck::kernel {
namespace {

/// Pieces that touch are one piece.
Walk joinPieces(Walk walk) {
  for (Stride* stride : {&walk.inner, &walk.outer, &walk.inner}) {
    if (stride->bytes == walk.pieceBytes || stride->bytes == 0) {
      walk.pieceBytes += stride->reach();
      *stride = {};
    }
  }
  return walk;
}

bool conflicts(Use earlier, Use later) { return earlier == Use::Write || earlier != later; }

}  // namespace

void MemoryHistory::record(const SharedUse& use, int64_t offset, Walk walk, const OnConflict& onConflict) {
  if (walk.empty()) {
    return;
  }
  if (cells_.empty()) {
    if (use->use == Use::Read) {
      return readsBeforeAnyWrite_.push_back({use, offset, walk});
    }
    cells_.resize(blocks_);
    for (const Read& read : std::exchange(readsBeforeAnyWrite_, {})) {
      record(read.use, read.offset, read.walk, onConflict);
    }
  }
  walk = joinPieces(walk);
  for (int64_t i = 0; i < walk.outer.count; ++i) {
    for (int64_t j = 0; j < walk.inner.count; ++j) {
      const int64_t begin = offset + walk.at(i, j);
      recordRun(use, {begin, begin + walk.pieceBytes}, onConflict);
    }
  }
  // Only now may a place be used again, since the successors were looked up by it.
  for (const auto& [key, next] : successors_) {
    if (const auto cell = static_cast<Cell>(key >> 32);
        cell != 0 && uses_[cell].blocks == 0 && !uses_[cell].entries.empty()) {
      uses_[cell].entries.clear();
      idle_.push_back(cell);
    }
  }
  successors_.clear();
  lastSuccessor_.reset();
}

void MemoryHistory::recordRun(const SharedUse& use, Footprint run, const OnConflict& onConflict) {
  for (int64_t at = run.begin; at < run.end;) {
    const BlockMask bytes = firstBytes(run.end - at) << at % kBlockBytes;
    Cell* const first = &cells_[static_cast<size_t>(at / kBlockBytes)];
    const Cell cell = *first;
    const int64_t most = bytes == kWholeBlock ? (run.end - at) / kBlockBytes : 1;
    const int64_t count = std::find_if(first + 1, first + most, [&](Cell other) { return other != cell; }) - first;
    if (const uint64_t key = uint64_t{cell} << 32 | bytes; !lastSuccessor_ || lastSuccessor_->first != key) {
      const auto [known, isNew] = successors_.try_emplace(key);
      known->second = isNew ? successor(cell, {use, bytes}, at, onConflict) : known->second;
      lastSuccessor_ = *known;
    }
    std::fill_n(first, count, lastSuccessor_->second);
    uses_[cell].blocks -= count;
    uses_[lastSuccessor_->second].blocks += count;
    at = (at / kBlockBytes + count) * kBlockBytes;
  }
}

MemoryHistory::Cell MemoryHistory::successor(Cell cell, const Entry& entry, int64_t offset,
                                             const OnConflict& onConflict) {
  if (idle_.empty()) {
    idle_.push_back(static_cast<Cell>(uses_.size()));
    uses_.emplace_back();
  }
  const Cell next = idle_.back();
  idle_.pop_back();
  const MemoryUse& use = *entry.use;
  for (const Entry& earlier : uses_[cell].entries) {
    const bool isOrdered = use.clock.includes(earlier.use->tick);
    if ((earlier.bytes & entry.bytes) != 0 && !isOrdered && conflicts(earlier.use->use, use.use)) {
      onConflict(*earlier.use, offset);
    }
    // Whatever would conflict with the earlier use then conflicts with this one too.
    const bool isSuperseded = use.use == Use::Write || (isOrdered && earlier.use->use == use.use);
    if (const BlockMask left = isSuperseded ? earlier.bytes & ~entry.bytes : earlier.bytes; left != 0) {
      uses_[next].entries.push_back({earlier.use, left});
    }
  }
  uses_[next].entries.push_back(entry);
  return next;
}

SharedUse MemoryHistory::lastWriter(int64_t offset) const {
  const std::vector<Entry>& entries =
      uses_[isWritten() ? cells_[static_cast<size_t>(offset / kBlockBytes)] : 0].entries;
  const auto found = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& entry) {
    return entry.use->use != Use::Read && (entry.bytes >> offset % kBlockBytes & 1) != 0;
  });
  return found != entries.rend() ? found->use : nullptr;
}

void MemoryHistory::learnWriters(Clock& clock, int64_t begin, int64_t end) const {
  for (int64_t at = begin; at < end; at += int64_t{sizeof(uint32_t)}) {
    if (const SharedUse writer = lastWriter(at); writer != nullptr && !clock.includes(writer->tick)) {
      clock.join(writer->clock);
    }
  }
}

void MemoryHistory::forEachWrittenBlock(const std::function<void(size_t, BlockMask, const MemoryUse&)>& visit) const {
  for (size_t block = 0; block < cells_.size(); ++block) {
    BlockMask written = 0;
    for (const Entry& entry : uses_[cells_[block]].entries) {
      written |= entry.use->use != Use::Read ? entry.bytes : 0;
    }
    if (written != 0) {
      visit(block, written, *lastWriter(static_cast<int64_t>(block) * kBlockBytes + std::countr_zero(written)));
    }
  }
}

}  // namespace kfcheck::kernel
