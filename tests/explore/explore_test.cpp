#include <gmock/gmock.h>

#include "corpus/corpus.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "properties/explore/fair_cycle.h"
#include "properties/explore/standing_set.h"
#include "tests/explore/small_scenarios.h"

namespace kfcheck {
namespace {

using testing::Contains;
using testing::HasSubstr;

const SmallKernel kTwoLaps{"repeat 10 { " + kUnawaited + "}", "repeat 10 { " + kUnawaited + "}"};

void expectStandingSetToPass(Target& target, int scenarios) {
  Runner runner(target);
  const std::string summary =
      exploreStandingSet(runner, corpusScenarios(), {.audits = true},
                         [](const Scenario& failing) { ADD_FAILURE() << printScenario(failing); });
  EXPECT_THAT(summary, testing::MatchesRegex(fmt::format("every schedule of {} scenarios, [0-9]+ states", scenarios)));
  for (const Corner corner : {Corner::RingWrap, Corner::FullRing, Corner::RollbackAtWrap, Corner::StagingWrap,
                              Corner::FakeMessage, Corner::Chip2201, Corner::Chip3510}) {
    EXPECT_GT(runner.reach().corners[ordinal(corner)], 0) << name(corner);
  }
}

TEST(StandingSet, PassesOnTheModel) {
  ModelTarget model;
  expectStandingSetToPass(model, 12);
}

TEST(StandingSet, PassesOnTheHeaders) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget headers = headersIn(vendorHeaders());
  expectStandingSetToPass(headers, 8);
}

TEST(Explore, AFailureReplaysFromItsFileWithFewPreemptions) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "*AllocMessageImpl(", "while (", "while (false && "}});
  HeaderTarget target = headersIn(edited.path());
  Scenario scenario = kTwoLaps.scenario();
  const Exploration exploration = exploreOn(target, scenario, {.movesAfterError = 0});
  ASSERT_THAT(checksOf(exploration), Contains("queue.slot-reused"));

  const FailingSchedule& failing = exploration.counterexamples.front();
  EXPECT_LE(failing.preemptions, 2);
  scenario.schedule = failing.schedule;
  const Scenario read = parseScenario(printScenario(scenario), "replay.toml");
  EXPECT_EQ(read.schedule, scenario.schedule);
  Runner runner(target);
  EXPECT_THAT(runner.run(runner.prepare(read), 1, *read.schedule).findings,
              Contains(testing::Field(&Finding::check, failing.findings.front().check)));

  // The sender now waits where the list has it go on.
  HeaderTarget repaired = headersIn(vendorHeaders());
  Runner after(repaired);
  const Outcome outcome = after.run(after.prepare(read), 1, *read.schedule);
  EXPECT_EQ(outcome.ending, Ending::Completed);
  EXPECT_TRUE(outcome.findings.empty());
}

TEST(Explore, SplitPostsAreServedBeforeTheyAreWhole) {
  ModelTarget model;
  const Scenario scenario = SmallKernel{kAwaited}.scenario();
  EXPECT_TRUE(exploreOn(model, scenario).counterexamples.empty());
  for (const uint32_t bytes : {64U, 32U}) {
    EXPECT_THAT(checksOf(exploreOn(model, scenario, {.splitPosts = bytes})), Contains("queue.corrupted"));
  }
}

TEST(Explore, ATurnThatNeverComesIsALivelock) {
  ModelTarget model;
  const SmallKernel uneven{kAwaited + kAwaited, "", "", "a = 'half'\nb = { type = 'half', ibShare = true }"};
  EXPECT_THAT(checksOf(exploreOn(model, uneven.scenario())), Contains("liveness.livelock"));
}

TEST(Explore, ASearchThatRunsOutSaysHowFarItCame) {
  ModelTarget model;
  const Exploration cramped = exploreOn(model, kTwoLaps.scenario(), {.memoryBytes = 2 * kKiB * kKiB});
  EXPECT_EQ(cramped.stop, Exploration::Stop::OutOfMemory);
  EXPECT_THAT(cramped.summary(), HasSubstr("every schedule with up to"));
  const Exploration hurried = exploreOn(model, kTwoLaps.scenario(), {.time = std::chrono::seconds(0)});
  EXPECT_EQ(hurried.stop, Exploration::Stop::OutOfTime);
  EXPECT_EQ(hurried.completedBound, std::nullopt);
}

// The receiver writes a line that it polls, so it never blocks.
TEST(Explore, ABusyDispatcherIsALivelockOnlyIfNothingCanEndIt) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited(
      {{"kfc_comm_gm.h", "*RcvMessageImpl(", "dc_preload(",
        "volatile uint32_t* beat = &msg[MAX_MSG_COUNT].head; *beat = *beat; "
        "dcci((int64_t*)beat, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT); dc_preload("}});
  HeaderTarget target = headersIn(edited.path());
  const Exploration working = exploreOn(target, SmallKernel{kAwaited, "", "ratio = 1"}.scenario());
  EXPECT_EQ(working.stop, Exploration::Stop::Complete);
  EXPECT_TRUE(working.counterexamples.empty());
  const SmallKernel waitsInVain{kUnawaited + "mm.WaitIterateAll()", "", "ratio = 1"};
  EXPECT_THAT(checksOf(exploreOn(target, waitsInVain.scenario())), Contains("liveness.livelock"));
}

/// The cube core goes round two states, and aiv0 can leave the first, and maybe the second too.
StateGraph spinningGraph(bool alwaysAble) {
  constexpr std::array<Move, 2> kBoth{Move{MoveKind::Run, CoreId::Aic}, Move{MoveKind::Run, CoreId::Aiv0}};
  StateGraph graph;
  const auto step = [&](StateId from, CoreId core, int to, size_t enabled) {
    graph.open(from, {MoveKind::Run, core}, false);
    const EdgeId edge = graph.firstEdge(from);
    const StateId next = graph.intern(Digest::of(to), ActorSet(std::span(kBoth).first(enabled)), from, edge).first;
    graph.close(edge, next, false);
    return next;
  };
  graph.intern(Digest::of(0), ActorSet(kBoth), StateId::None, EdgeId::None);
  const StateId second = step(StateId::Start, CoreId::Aic, 1, alwaysAble ? 2 : 1);
  step(second, CoreId::Aic, 0, 2);
  step(StateId::Start, CoreId::Aiv0, 2, 0);
  if (alwaysAble) {
    step(second, CoreId::Aiv0, 2, 0);
  }
  return graph;
}

TEST(FairCycle, ASpinThatStarvesAnotherCoreIsNoLivelock) {
  EXPECT_FALSE(findFairCycle(spinningGraph(true)));
  const std::optional<FairCycle> cycle = findFairCycle(spinningGraph(false));
  ASSERT_TRUE(cycle);
  EXPECT_EQ(cycle->moves, std::vector<PinnedMove>(2, {MoveKind::Run, CoreId::Aic}));
}

TEST(PinnedMoves, EveryKindSurvivesPrintingAndMayBeImpossible) {
  const Scenario scenario =
      SmallKernel{kAwaited, "",
                  "schedule = { split_posts = 32, moves = 'aiv0*3 aic.fix aiv1.piece3 aic.evict@0x40', loop = 'aic' }"}
          .scenario();
  EXPECT_EQ(scenario.schedule->moves.size(), 6);
  EXPECT_EQ(scenario.schedule->moves.back(), (PinnedMove{MoveKind::Evict, CoreId::Aic, 64}));
  EXPECT_EQ(parseScenario(printScenario(scenario), "printed.toml").schedule, scenario.schedule);
  ModelTarget model;
  Runner runner(model);
  EXPECT_EQ(
      runner.run(runner.prepare(scenario), 1, {.moves = scenario.schedule->moves, .loop = scenario.schedule->loop})
          .ending,
      Ending::Completed);
}

TEST(PinnedMoves, BadOnesAreRefused) {
  for (const std::string keys : {"moves = 'aiv2'", "moves = 'aic*'", "moves = 'aic*-1'", "loop = 'aic.piece4'",
                                 "moves = 'aic.evict'", "moves = 'aic*2000000'", "split_posts = 16"}) {
    EXPECT_THROW(static_cast<void>(SmallKernel{kAwaited, "", "schedule = { " + keys + " }"}.scenario()), InputError)
        << keys;
  }
}

}  // namespace
}  // namespace kfcheck
