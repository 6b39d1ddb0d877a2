#include "harness/kernel/races/memory_history.h"

#include <gmock/gmock.h>

namespace kfcheck::kernel {
namespace {

constexpr int64_t kHistoryBytes = 200;

/// Every use is kept for every byte, and nothing is shared or dropped.
struct PlainHistory {
  /// Returns whether the use conflicts with any earlier one.
  bool record(const SharedUse& use, int64_t offset, const Walk& walk) {
    bool races = false;
    for (int64_t piece = 0; piece < walk.outer.count; ++piece) {
      for (int64_t byte = 0; byte < walk.pieceBytes; ++byte) {
        std::vector<SharedUse>& uses = bytes[static_cast<size_t>(offset + walk.at(piece) + byte)];
        for (const SharedUse& earlier : uses) {
          races =
              races || (!use->clock.includes(earlier->tick) && (use->use == Use::Write || use->use != earlier->use));
        }
        uses.push_back(use);
      }
    }
    return races;
  }

  std::array<std::vector<SharedUse>, kHistoryBytes> bytes;
};

TEST(MemoryHistories, FindTheFirstRaceThatAPlainListFinds) {
  int raced = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    uint64_t draws = seed << 20;
    const auto below = [&](int64_t bound) {
      return static_cast<int64_t>(scramble(draws++) % static_cast<uint64_t>(bound));
    };
    std::array clocks{Clock({0, CoreId::Aiv0}), Clock({0, CoreId::Aiv0}), Clock({0, CoreId::Aic}),
                      Clock({5, CoreId::Aiv1})};
    MemoryHistory history(kHistoryBytes);
    PlainHistory plain;
    bool races = false;
    for (int step = 0; step < 30 && !races; ++step) {
      const auto actor = static_cast<size_t>(below(4));
      for (const Clock& other : clocks) {
        if (below(10) != 0) {
          clocks[actor].join(Clock(other));
        }
      }
      const Tick tick = clocks[actor].advance(actor == 0 ? CorePipe::Mte2 : CorePipe::Vector);
      const auto use = std::make_shared<MemoryUse>(MemoryUse{tick, clocks[actor], static_cast<Use>(below(3))});
      const Walk walk{0, {1 + below(2), below(40)}, {}, 1 + below(70)};
      const int64_t offset = below(90);
      history.record(use, offset, walk, [&](const MemoryUse&, int64_t) { races = true; });
      ASSERT_EQ(races, plain.record(use, offset, walk)) << "seed " << seed << ", step " << step;
    }
    raced += races ? 1 : 0;
  }
  EXPECT_THAT(raced, testing::AllOf(testing::Gt(40), testing::Lt(360)));
}

TEST(Clocks, PassOnWhatTheyKnowThroughAThirdCore) {
  Clock first({0, CoreId::Aiv0});
  Clock second({7, CoreId::Aic});
  Clock third({3, CoreId::Aiv1});
  const Tick known = first.advance(CorePipe::Mte3);
  second.join(first);
  const Tick later = first.advance(CorePipe::Mte3);
  third.join(second);
  EXPECT_TRUE(third.includes(known));
  EXPECT_FALSE(third.includes(later));

  Clock otherPipe({0, CoreId::Aiv0});
  otherPipe.join(third);
  EXPECT_TRUE(otherPipe.includes(known));
  EXPECT_FALSE(otherPipe.includes(later));
}

}  // namespace
}  // namespace kfcheck::kernel
