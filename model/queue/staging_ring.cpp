#include "model/queue/staging_ring.h"

#include <algorithm>

#include "model/queue/staging_arithmetic.h"

namespace kfcheck {

StagedBlock IntendedStagingRing::reserve(uint64_t bytes, uint64_t alignment) {
  const Range ring = area_.ring();
  const Range wanted = nextStagedBlock(ring, head_, bytes, alignment);
  if (!isFree(wanted)) {
    area_.pollUntil([&](uint32_t word) {
      noteReleaseWord(static_cast<Mark>(word));
      return isFree(wanted);
    });
  }
  head_ = wanted.end();
  return unreleased_.emplace_back(StagedBlock{wanted, markOfBlock(ring, wanted, lastReleased_)});
}

bool IntendedStagingRing::isFree(Range wanted) const {
  return area_.ring().contains(wanted) &&
         (unreleased_.empty() || sparesLiveBlocks(wanted, unreleased_.front().range.begin, head_));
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
