// Where the intended client puts a block in the staging ring. Freestanding: the proofs compile it too.
#pragma once

#include "model/queue/identifiers.h"

namespace kfcheck {

/// At `head`, which is the end of the block before, or else at the start of the ring.
constexpr Range nextStagedBlock(Range ring, Address head, uint64_t bytes, uint64_t alignment) {
  const auto blockAt = [&](Address begin) { return Range{{roundUp(begin.value, alignment)}, bytes}; };
  return ring.contains(blockAt(head)) ? blockAt(head) : blockAt(ring.begin);
}

/// Blocks are released oldest first, and the oldest ones lie next in the ring. Those that a wrap skipped must go too.
constexpr bool sparesLiveBlocks(Range wanted, Address oldest, Address head) {
  const bool wraps = wanted.begin < head;
  const bool oldestIsAhead = oldest >= head;
  return wraps ? !oldestIsAhead && wanted.end() <= oldest : !oldestIsAhead || wanted.end() <= oldest;
}

/// A mark is the block's end offset. If the release word still holds that value from the lap before, the release of
/// this block would not show, so its last byte names it instead.
constexpr Mark markOfBlock(Range ring, Range block, Mark lastReleased) {
  const auto end = static_cast<int32_t>(block.end() - ring.begin);
  return Mark{Mark{end} == lastReleased ? end - 1 : end};
}

}  // namespace kfcheck
