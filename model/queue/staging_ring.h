// The cube core cannot reach UB, so UB operands, UB results and tilings pass through a ring in GM, one for each vector
// core. The client reserves a block and sends its mark. The service writes the mark to the release word when it is
// done.
#pragma once

#include <deque>

#include "model/queue/message.h"

namespace kfcheck {

/// A ring's addresses, and the core that reserves from it.
class StagingArea {
 public:
  StagingArea(Core& owner, Range ring, Address releaseWord) : owner_(owner), ring_(ring), releaseWord_(releaseWord) {}

  [[nodiscard]] Range ring() const { return ring_; }

  /// Reads the release word until `satisfied` accepts its value.
  template <class Satisfied>
  void pollUntil(Satisfied satisfied) {
    for (;;) {
      owner_.beginPoll();
      owner_.dcci(releaseWord_);
      if (satisfied(owner_.load<uint32_t>(releaseWord_))) {
        return;
      }
      owner_.awaitChange();
    }
  }

 private:
  Core& owner_;
  Range ring_;
  Address releaseWord_;
};

struct StagedBlock {
  Range range;
  Mark mark = Mark::None;
};

/// AllocUB as it is meant to work: any request up to the ring's size succeeds once the ring has drained, and no
/// unreleased byte is handed out.
class IntendedStagingRing {
 public:
  explicit IntendedStagingRing(const StagingArea& area) : area_(area) {}

  StagedBlock reserve(uint64_t bytes, uint64_t alignment);

 private:
  [[nodiscard]] bool isFree(Range wanted) const;
  void noteReleaseWord(Mark word);

  StagingArea area_;
  Address head_ = area_.ring().begin;
  std::deque<StagedBlock> unreleased_;
  Mark lastReleased_{0};
};

/// AllocUB as shipped. It knows only two offsets, and fails for requests of half the ring or more (Q4, Q5).
class ShippedStagingRing {
 public:
  explicit ShippedStagingRing(const StagingArea& area) : area_(area) {}

  StagedBlock reserve(uint64_t bytes);

 private:
  void wrap(uint64_t bytes);

  StagingArea area_;
  uint64_t head_ = 0;
  /// The last reading of the release word.
  uint64_t tail_ = 0;
};

}  // namespace kfcheck
