#include "harness/report/timeline.h"

#include <gtest/gtest.h>

#include <utility>

#include "corpus/corpus.h"
#include "harness/triage/trial.h"

namespace kfcheck {
namespace {

/// Perfetto needs each lane's slices to nest, and each arrow to run forward from one lane to another.
void expectDrawable(const Timeline& timeline) {
  std::array<size_t, kCoreCount> openUntil{};
  for (size_t at = 0; at < timeline.moments.size(); ++at) {
    const Moment& moment = timeline.moments[at];
    ASSERT_GT(moment.end, at);
    ASSERT_LE(moment.end, timeline.moments.size());
    if (moment.lasts()) {
      ASSERT_GE(at, std::exchange(openUntil[ordinal(moment.core)], moment.end)) << moment.label;
    }
    const bool answers = moment.kind == Moment::Kind::Serve || moment.kind == Moment::Kind::RollBack;
    ASSERT_EQ(moment.causes.empty(), !answers && moment.kind != Moment::Kind::TakeEvent) << moment.label;
    for (const size_t cause : moment.causes) {
      ASSERT_LT(cause, at);
      ASSERT_NE(timeline.moments[cause].core, moment.core);
      ASSERT_EQ(timeline.moments[cause].kind, answers ? Moment::Kind::Post : Moment::Kind::SendEvent);
    }
    ASSERT_LE(std::max(moment.occupancy[0], moment.occupancy[1]), timeline.ringSlots);
  }
}

TEST(Timeline, OfEachExampleCanBeDrawnAndEndsAsTheRunDid) {
  ModelTarget target;
  Runner runner(target);
  size_t drawn = 0;
  for (const Scenario& scenario : corpusScenarios()) {
    if (scenario.cube || !scenario.file.starts_with("corpus/examples/")) {
      continue;
    }
    SCOPED_TRACE(scenario.file);
    TimelineRecorder recorder;
    const Trial trial = runTrial(runner, scenario, {.schedules = 3, .spectator = &recorder});
    const Timeline timeline = recorder.take();
    expectDrawable(timeline);
    const bool blocked = std::any_of(timeline.moments.begin(), timeline.moments.end(),
                                     [](const Moment& moment) { return moment.kind == Moment::Kind::Blocked; });
    if (trial.passed() || trial.found("liveness.deadlock")) {
      EXPECT_EQ(blocked, !trial.passed());
    }
    ++drawn;
  }
  EXPECT_GE(drawn, 7U);
}

}  // namespace
}  // namespace kfcheck
