// A release's own AllocUB. Two reservations of less than half the ring leave its head anywhere, and the third may wrap.
#include "properties/proofs/obligations/targets/queue.h"

#if KFCHECK_RELEASE

namespace kfcheck::obligations {
namespace {

/// The cube core has released every block by the time the client looks. Waits for room are left to the search.
class ReleaseWord final : public Observer {
 public:
  void refreshed(uint64_t /*address*/) override {
    assume(!looked, "a reservation finds room at its first look at the release word");
    looked = true;
  }

  alignas(64) uint32_t word = 0;
  bool looked = false;
};

}  // namespace

OBLIGATION(allocatorInside, "allocator.inside",
           "The release's AllocUB gives blocks inside the staging ring, and marks that name their ends.") {
  ReleaseWord cube;
  // The workspace is placed so that the first core's release word is that variable.
  constexpr uint64_t kSomeWorkspace = 0x10000;
  const uint64_t workspace =
      reinterpret_cast<uint64_t>(&cube.word) - (queue::releaseWord(kSomeWorkspace, 0) - kSomeWorkspace);
  const uint64_t ring = queue::stagingArea(workspace, 0);
  // Neither is destroyed, which would post QUIT.
  alignas(64) unsigned char pipeRoom[sizeof(AscendC::TPipe)];
  alignas(64) unsigned char endpointRoom[sizeof(AscendC::KfcCommClient)];
  new (table::Place{}, pipeRoom) AscendC::TPipe;
  auto* endpoint = new (table::Place{}, endpointRoom) AscendC::KfcCommClient(reinterpret_cast<uint8_t*>(workspace), 0);
  assume(
      true,
      "a request is a whole number of blocks of 32 bytes, less than half the ring, and all earlier ones are released");
  uint64_t lastEnd = 0;
  for (const char* name : {"first size / 32", "second size / 32", "third size / 32"}) {
    const uint64_t bytes = 32 * any(name, 1, queue::kStagingBytes / 64 - 1);
    int32_t mark = -1;
    cube.looked = false;
    const uint64_t offset = reinterpret_cast<uint64_t>(endpoint->AllocUB(static_cast<uint32_t>(bytes), mark)) - ring;
    note("offset", offset);
    require(offset <= queue::kStagingBytes && offset + bytes <= queue::kStagingBytes, Check::StagingOutsideRing,
            "the block lies inside the ring");
    require(offset % 32 == 0, Check::StagingOutsideRing, "the block is aligned");
    require(offset == 0 || offset >= lastEnd, Check::StagingOverlap,
            "the block follows the last one, or starts the ring");
    lemma(static_cast<uint64_t>(mark) == offset + bytes, "the mark is the end of the block");
    lastEnd = offset + bytes;
    cube.word = static_cast<uint32_t>(mark);
  }
}

}  // namespace kfcheck::obligations

#endif
