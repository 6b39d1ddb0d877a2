// The intended client's staging ring, by induction. The client is the model's, whatever the target.
#include "model/queue/staging_arithmetic.h"
#include "properties/proofs/obligations/obligation.h"

namespace kfcheck::obligations {
namespace {

/// The invariant: every unreleased byte lies between the start of the oldest block and the head, going round.
bool mayBeLive(Range ring, Address oldest, Address head, Address byte) {
  return ring.contains(byte) && (oldest < head ? oldest <= byte && byte < head : oldest <= byte || byte < head);
}

struct Reservation {
  static constexpr uint64_t kAlignments[] = {kCopyBlockBytes, kCacheLineBytes};
  static constexpr uint64_t kLargestRing = uint64_t{1} << 24;

  Range ring{{kCacheLineBytes * any("ring / 64", 1, 1 << 20)}, any("ring bytes", 1, kLargestRing)};
  Address head = ring.begin + any("head", 0, kLargestRing);
  uint64_t alignment = oneOf("alignment", kAlignments);
  Range block = nextStagedBlock(ring, head, any("bytes", 2, kLargestRing), alignment);

  Reservation() {
    assume(head <= ring.end());
    assume(block.bytes <= ring.bytes, "a request is no larger than the ring, which has at most 16 MiB");
  }
};

}  // namespace

OBLIGATION(stagingInside, "staging.inside", "A reserved block lies inside the ring, and its release can be seen.") {
  const Reservation reserved;
  require(reserved.ring.contains(reserved.block), Check::StagingOutsideRing, "the block lies inside the ring");
  require(reserved.block.begin.alignedTo(reserved.alignment), Check::StagingOutsideRing, "the block is aligned");

  const auto lastReleased = static_cast<Mark>(any("release word", 0, kInt32Max));
  const Mark mark = markOfBlock(reserved.ring, reserved.block, lastReleased);
  require(mark != lastReleased && mark != Mark::None, Check::StagingBadMark,
          "releasing the mark changes the release word");
  require(reserved.block.contains(reserved.ring.begin + (ordinal(mark) - 1)), Check::StagingBadMark,
          "the mark names its own block");
}

OBLIGATION(stagingDisjoint, "staging.disjoint", "A reserved block overlaps no live one.") {
  const Reservation reserved;
  const Range ring = reserved.ring;
  const Address oldest = ring.begin + any("oldest", 0, Reservation::kLargestRing);
  const Address byte = ring.begin + any("byte", 0, Reservation::kLargestRing);
  assume(ring.contains(oldest));
  assume(sparesLiveBlocks(reserved.block, oldest, reserved.head));

  const bool wasLive = mayBeLive(ring, oldest, reserved.head, byte);
  const bool isNew = reserved.block.contains(byte);
  require(!wasLive || !isNew, Check::StagingOverlap, "the block overlaps no live one");
  lemma(mayBeLive(ring, oldest, reserved.block.end(), byte) || (!wasLive && !isNew), "the invariant holds again");
}

}  // namespace kfcheck::obligations
