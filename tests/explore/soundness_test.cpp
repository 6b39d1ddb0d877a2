// The search's reductions lose nothing.
#include <gmock/gmock.h>

#include <random>

#include "harness/sim/seeded_chooser.h"
#include "tests/explore/small_scenarios.h"

namespace kfcheck {
namespace {

/// Right and wrong things for a core to do. The wrong ones race with the cube core, or hang.
std::string randomCalls(std::mt19937_64& random) {
  const std::array choices{
      kAwaited,
      kUnawaited,
      kOperands + "mm.IterateAll<false>(c); Read(c); ",
      kOperands + "mm.IterateAll<false>(c); Write(b); ",
      kOperands + "mm.IterateAll<false>(c); mm.WaitIterateAll(); ",
      kOperands + "mm.IterateAll<false>(c, waitIterateAll=true); ",
      kOperands + "mm.IterateAll<false>(c, waitIterateAll=true); mm.WaitIterateAll(); Write(b); ",
      kOperands + "mm.Iterate(); ",
      std::string("mm.SetOrgShape(16, 16, 16); "),
  };
  return choices[random() % choices.size()];
}

SmallKernel randomKernel(uint64_t seed, int callsOfAiv0, int callsOfAiv1) {
  std::mt19937_64 random(seed);
  SmallKernel kernel{.setUp = fmt::format("chip = '{}'\nclient = '{}'\n", random() % 2 == 0 ? "2201" : "3510",
                                          random() % 2 == 0 ? "shipped" : "intended")};
  if (random() % 3 == 0) {
    kernel.operands = "a = { type = 'half', pos = 'UB' }\nb = 'half'";
  } else if (callsOfAiv1 != 0 && random() % 3 == 0) {
    kernel.setUp += "tensor = { c = { shared = true } }";
  }
  kernel.setUp += callsOfAiv1 == 0 ? "ratio = 1" : "";
  for (int call = 0; call < callsOfAiv0 + callsOfAiv1; ++call) {
    (call < callsOfAiv0 ? kernel.aiv0 : kernel.aiv1) += randomCalls(random);
  }
  return kernel;
}

/// Returns the reduced search.
Exploration expectSameAs(Reductions plain, Target& target, const SmallKernel& kernel, uint32_t splitPosts = 0) {
  SCOPED_TRACE(kernel.text());
  ExploreOptions options{.splitPosts = splitPosts, .movesAfterError = std::nullopt, .audits = true};
  Exploration reduced = exploreOn(target, kernel.scenario(), options);
  options.reductions = plain;
  options.audits = false;
  const Exploration full = exploreOn(target, kernel.scenario(), options);
  EXPECT_EQ(reduced.stop, Exploration::Stop::Complete) << reduced.summary();
  EXPECT_EQ(full.stop, Exploration::Stop::Complete) << full.summary();
  EXPECT_EQ(checksOf(reduced), checksOf(full));
  EXPECT_TRUE(reduced.finalStates == full.finalStates) << reduced.summary() << "\n" << full.summary();
  EXPECT_LT(reduced.states, full.states);
  return reduced;
}

constexpr Reductions kBruteForce{.reduces = false, .forgets = false};

TEST(Soundness, OneCoreEndsAsUnderBruteForce) {
  ModelTarget model;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    expectSameAs(kBruteForce, model, randomKernel(seed, 1, 0));
  }
}

// The result is made of the old input or of the new one.
TEST(Soundness, ARaceOnATensorEndsAsUnderBruteForce) {
  ModelTarget model;
  const SmallKernel racy{kOperands + "mm.IterateAll<false>(c); mm.SetOrgShape(16, 16, 16); Write(b)", "", "ratio = 1"};
  EXPECT_GT(expectSameAs(kBruteForce, model, racy).finalStates.size(), 1);
}

TEST(Soundness, TwoCoresEndAsWithoutReduction) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "this takes minutes here, and runs no code that the others leave out";
#endif
  ModelTarget model;
  expectSameAs({.reduces = false}, model, randomKernel(0, 1, 1));
}

TEST(Soundness, TwoCoresEndAsWithWholeHistories) {
  ModelTarget model;
  for (uint64_t seed = 100; seed < 104; ++seed) {
    expectSameAs({.forgets = false}, model, randomKernel(seed, 1, 1));
  }
}

TEST(Soundness, SplitPostsEndAsUnderBruteForce) {
  ModelTarget model;
  EXPECT_GT(expectSameAs(kBruteForce, model, {kAwaited, "", "ratio = 1"}, 64).finalStates.size(), 1);
}

TEST(Soundness, AReceiverThatNeverInvalidatesEndsAsUnderBruteForce) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "*RcvMessageImpl(", "dcci(", "if (false) dcci("}});
  HeaderTarget target = headersIn(edited.path());
  EXPECT_THAT(checksOf(expectSameAs(kBruteForce, target, {kAwaited, "", "ratio = 1"})),
              testing::Contains("cache.stale-read"));
}

// Nothing is evicted after a run's last move. Brute force can keep an idle move back until after the cube core's last
// store, and evict that line too, so it has more final states here.
TEST(Soundness, LinesLeftDirtyGiveTheFindingsOfBruteForce) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "FreeMessageImpl(", "dcci(", "if (false) dcci("}});
  HeaderTarget target = headersIn(edited.path());
  const Scenario scenario = SmallKernel{kAwaited, "", "ratio = 1"}.scenario();
  const Exploration reduced = exploreOn(target, scenario);
  const Exploration full = exploreOn(target, scenario, {.reductions = kBruteForce});
  EXPECT_THAT(checksOf(reduced), testing::Contains("cache.dirty-line"));
  EXPECT_EQ(checksOf(reduced), checksOf(full));
  EXPECT_THAT(reduced.finalStates, testing::IsSubsetOf(full.finalStates));
}

// This comparison owes nothing to the digests of states.
TEST(Soundness, EveryRandomScheduleEndsInAFinalState) {
  ModelTarget model;
  Runner runner(model);
  for (uint64_t seed = 200; seed < 212; ++seed) {
    const SmallKernel kernel = randomKernel(seed, 2, 1);
    const Scenario scenario = kernel.scenario();
    const Case prepared = runner.prepare(scenario);
    const Exploration exploration = explore(runner, prepared, {.movesAfterError = std::nullopt});
    for (uint64_t index = 0; index < 200; ++index) {
      ASSERT_TRUE(exploration.finalStates.contains(finalStateOf(runner, prepared, 1, nthSchedule(seed, index))))
          << kernel.text() << "\nschedule " << index << "; " << exploration.summary();
    }
  }
}

}  // namespace
}  // namespace kfcheck
