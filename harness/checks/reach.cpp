#include "harness/checks/reach.h"

#include <algorithm>
#include <utility>

#include "harness/reference/pieces.h"

namespace kfcheck {

std::string_view name(Corner corner) {
  constexpr std::array<std::string_view, kCornerCount> kNames{"ring wraps",
                                                              "full rings",
                                                              "rollbacks",
                                                              "rollbacks of a ring's last slot",
                                                              "staging wraps",
                                                              "fake messages",
                                                              "runs past the event window",
                                                              "runs of 256 tiles or more",
                                                              "cases on the first block",
                                                              "cases on the last block",
                                                              "cases at ratio 1",
                                                              "cases at ratio 2",
                                                              "cases on chip 2201",
                                                              "cases on chip 3510",
                                                              "runs with unequal Ka and Kb",
                                                              "batches with broadcast",
                                                              "batches with summed groups"};
  return kNames[ordinal(corner)];
}

Reach& Reach::operator+=(const Reach& other) {
  const auto add = [](auto& sums, const auto& terms) {
    std::transform(sums.begin(), sums.end(), terms.begin(), sums.begin(), std::plus<>());
  };
  cases += other.cases;
  resultsCompared += other.resultsCompared;
  resultsNotFollowed += other.resultsNotFollowed;
  add(calls, other.calls);
  add(messages, other.messages);
  add(corners, other.corners);
  return *this;
}

ReachCounter::ReachCounter(const Watched& watched, Ledger& ledger, Reach& reach)
    : watched_(watched), ledger_(ledger), reach_(reach) {
  watched.ring.senderLooked.connect<&ReachCounter::onSenderLooked>(this);
  watched.ring.posted.connect<&ReachCounter::onPosted>(this);
  watched.protocol.reserved.connect<&ReachCounter::onReserved>(this);
  watched.ring.rolledBack.connect<&ReachCounter::onRolledBack>(this);
  ledger.done.connect<&ReachCounter::onDone>(this);

  const Launch& launch = watched.machine.launch();
  ++reach_.cases;
  count(Corner::FirstBlock, launch.block == 0);
  count(Corner::LastBlock, launch.block + 1 == watched.limits.maxBlocks);
  count(launch.ratio == 1 ? Corner::OneVectorCore : Corner::TwoVectorCores, true);
  count(launch.chip == Chip::Ascend2201 ? Corner::Chip2201 : Corner::Chip3510, true);
}

void ReachCounter::onSenderLooked(const Visit& visit) {
  count(Corner::FullRing, ledger_.queued(visit.ring).size() >= watched_.limits.ringSlots);
}

void ReachCounter::onPosted(const Visit& visit, const Post& post) {
  count(Corner::RingWrap, post.slot < std::exchange(lastSlot_[ordinal(visit.ring)], post.slot));
}

void ReachCounter::onReserved(CoreId core, const StagedBlock& block) {
  count(Corner::StagingWrap, block.range.begin < std::exchange(stagedUpTo_[ordinal(core)], block.range.end()));
}

void ReachCounter::onRolledBack(const Visit& visit) {
  count(Corner::Rollback, true);
  count(Corner::RollbackAtWrap, visit.slot + kMessageBytes == watched_.regionsOf(visit.ring).ring.end());
}

void ReachCounter::onDone(const Posted& posted) {
  if (posted.function) {
    ++reach_.messages[ordinal(*posted.function)];
  }
  if (const Request* request = posted.request.get(); request != nullptr && request->asked.tiling) {
    count(Corner::FakeMessage, request->fake);
    count(Corner::PastEventWindow,
          request->answer == Request::Answer::AfterEachResult && request->results > watched_.limits.eventWindow);
    count(Corner::HundredsOfTiles, ledger_.resultsIssued() >= 256);
    count(Corner::UnequalK, request->asked.org.ka != request->asked.org.kb);
    count(Corner::Broadcast, request->counts.a != request->counts.b);
    count(Corner::SummedGroups, request->isBatch() && summedProducts(*request->asked.tiling) > 1);
  }
}

}  // namespace kfcheck
