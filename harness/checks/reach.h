// What the cases of a run got to. A pass says nothing of the rest.
#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

enum class Corner : uint8_t {
  RingWrap,
  FullRing,
  Rollback,
  RollbackAtWrap,
  StagingWrap,
  FakeMessage,
  PastEventWindow,
  HundredsOfTiles,
  FirstBlock,
  LastBlock,
  OneVectorCore,
  TwoVectorCores,
  Chip2201,
  Chip3510,
  UnequalK,
  Broadcast,
  SummedGroups,
};
constexpr size_t kCornerCount = ordinal(Corner::SummedGroups) + 1;

std::string_view name(Corner corner);

/// Plain counts, so that processes can share and add them.
struct Reach {
  uint64_t cases = 0;
  /// Results that the reference compared, and those whose right value it could not tell.
  uint64_t resultsCompared = 0;
  uint64_t resultsNotFollowed = 0;
  std::array<uint64_t, kOpCount> calls{};
  std::array<uint64_t, kFunctionCount> messages{};
  std::array<uint64_t, kCornerCount> corners{};

  Reach& operator+=(const Reach& other);
};

class ReachCounter {
 public:
  ReachCounter(const Watched& watched, Ledger& ledger, Reach& reach);

  void onCall(const Call& call) { ++reach_.calls[ordinal(call.op)]; }
  void countResults(int64_t compared, int64_t notFollowed) {
    reach_.resultsCompared += static_cast<uint64_t>(compared);
    reach_.resultsNotFollowed += static_cast<uint64_t>(notFollowed);
  }

 private:
  void count(Corner corner, bool reached) { reach_.corners[ordinal(corner)] += reached ? 1 : 0; }
  void onSenderLooked(const Visit& visit);
  void onPosted(const Visit& visit, const Post& post);
  void onReserved(CoreId core, const StagedBlock& block);
  void onRolledBack(const Visit& visit);
  void onDone(const Posted& posted);

  const Watched& watched_;
  const Ledger& ledger_;
  Reach& reach_;
  std::array<Address, kMaxVectorCores> lastSlot_{};
  std::array<Address, kMaxVectorCores> stagedUpTo_{};
};

}  // namespace kfcheck
