#include "model/queue/staging_ring.h"

#include <algorithm>

namespace kfcheck {

StagedBlock IntendedStagingRing::reserve(uint64_t bytes, uint64_t alignment) {
  const Range ring = area_.ring();
  const auto blockAt = [&](Address begin) { return Range{{roundUp(begin.value, alignment)}, bytes}; };
  const Range wanted = ring.contains(blockAt(head_)) ? blockAt(head_) : blockAt(ring.begin);
  if (!isFree(wanted)) {
    area_.pollUntil([&](uint32_t word) {
      noteReleaseWord(static_cast<Mark>(word));
      return isFree(wanted);
    });
  }
  head_ = wanted.end();

  // A mark is the block's end offset. If the release word still holds that value from the lap before, the release of
  // this block would not show, so its last byte names it instead.
  const auto end = static_cast<int32_t>(head_ - ring.begin);
  return unreleased_.emplace_back(StagedBlock{wanted, Mark{Mark{end} == lastReleased_ ? end - 1 : end}});
}

// Blocks are released oldest first, and the oldest ones lie next in the ring. Those that a wrap skipped must go too.
bool IntendedStagingRing::isFree(Range wanted) const {
  if (!area_.ring().contains(wanted)) {
    return false;
  }
  if (unreleased_.empty()) {
    return true;
  }
  const Address oldest = unreleased_.front().range.begin;
  const bool wraps = wanted.begin < head_;
  const bool oldestIsAhead = oldest >= head_;
  return wraps ? !oldestIsAhead && wanted.end() <= oldest : !oldestIsAhead || wanted.end() <= oldest;
}

void IntendedStagingRing::noteReleaseWord(Mark word) {
  const auto released = std::find_if(unreleased_.begin(), unreleased_.end(),
                                     [&](const StagedBlock& block) { return block.mark == word; });
  if (released != unreleased_.end()) {
    unreleased_.erase(unreleased_.begin(), released + 1);
    lastReleased_ = word;
  }
}

StagedBlock ShippedStagingRing::reserve(uint64_t bytes) {
  if (head_ + bytes >= area_.ring().bytes) {
    wrap(bytes);
  }
  const auto reachesTail = [&] { return head_ < tail_ && head_ + bytes >= tail_; };
  if (reachesTail()) {
    area_.pollUntil([&](uint32_t word) {
      tail_ = word;
      return !reachesTail();
    });
  }
  const Range block{area_.ring().begin + head_, bytes};
  head_ += bytes;
  return {block, static_cast<Mark>(head_)};
}

void ShippedStagingRing::wrap(uint64_t bytes) {
  area_.pollUntil([&](uint32_t word) {
    tail_ = word;
    return head_ >= tail_ && tail_ != 0;
  });
  if (tail_ == head_ && bytes == tail_) {
    tail_ = 0;
  }
  head_ = 0;
}

}  // namespace kfcheck
