// Minimising a scenario for its findings.
#pragma once

#include "harness/scenario/minimiser.h"
#include "harness/sim/runner.h"
#include "harness/triage/effort.h"

namespace kfcheck {

struct ShrinkGoal {
  /// Whether a run still shows what is wanted.
  std::function<bool(const Case&, const Outcome&)> shows;
  /// When it is spent, or a signal comes, the best so far is the result.
  Effort budget;
  Retype retype = Retype::No;
};

/// The scenario has a seed and a schedule under which it shows the goal, and so has the result. No step may break a
/// rule that the scenario keeps, or make it fail on the model if it passes there.
Scenario shrink(Runner& runner, const Scenario& scenario, const ShrinkGoal& goal);

/// Drops the seed and the schedule if the goal shows without luck, also in the first schedule of `run --seed`.
void unpinIfNeedless(Runner& runner, Scenario& scenario, const ShrinkGoal& goal, uint64_t seed);

}  // namespace kfcheck
