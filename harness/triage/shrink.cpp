#include "harness/triage/shrink.h"

#include <algorithm>
#include <set>

#include "harness/sim/seeded_chooser.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"

namespace kfcheck {
namespace {

using Kinds = std::set<std::pair<Check, Subject>>;

/// Those that are only advice count too: whoever reads a reproducer would put its finding down to them.
Kinds rulesBrokenIn(const std::vector<Finding>& findings) {
  Kinds rules;
  for (const Finding& finding : findings) {
    if (finding.isRule()) {
      rules.emplace(finding.check, finding.subject);
    }
  }
  return rules;
}

/// No rule forbids every mistake of a kernel, such as a barrier that one core leaves out. The model fails on them.
bool failsOnModel(const Scenario& scenario) {
  static ModelTarget model;
  static Runner runner(model);
  try {
    const std::vector<Finding> findings =
        runner.run(runner.prepare(scenario), *scenario.seed, *scenario.schedule).findings;
    return std::any_of(findings.begin(), findings.end(), [](const Finding& finding) { return finding.isError(); });
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace

Scenario shrink(Runner& runner, const Scenario& scenario, const ShrinkGoal& goal) {
  if (wasInterrupted()) {
    return scenario;
  }
  const Reach counted = runner.reach();
  Effort left = goal.budget;
  const Case original = runner.prepare(scenario);
  const Kinds excused = rulesBrokenIn(runner.run(original, *scenario.seed, *scenario.schedule).findings);
  const auto breaksNoMore = [&](const std::vector<Finding>& findings) {
    const Kinds rules = rulesBrokenIn(findings);
    return std::includes(excused.begin(), excused.end(), rules.begin(), rules.end());
  };
  const bool mustPassOnModel = runner.target().sources() != nullptr && !scenario.cube && !failsOnModel(scenario);
  // Taking a call away shifts every later choice of a schedule, so a finding that needs luck gets more tries.
  const Outcome other = runner.run(original, *scenario.seed, nthSchedule(0, 0));
  const uint64_t tries = goal.shows(original, other) ? 3 : 12;

  Scenario smallest = minimise(
      scenario,
      [&](Scenario& candidate) {
        if (left <= 0 || wasInterrupted()) {
          return false;
        }
        left -= kEffortOfEmptyCase;
        try {
          const Case prepared = runner.prepare(candidate);
          for (uint64_t attempt = 0; attempt < tries && breaksNoMore(prepared.rules); ++attempt) {
            candidate.schedule = attempt == 0 ? candidate.schedule : nthSchedule(0, attempt - 1);
            left -= effortOf(prepared.plan);
            const Outcome outcome = runner.run(prepared, *candidate.seed, *candidate.schedule);
            if (breaksNoMore(outcome.findings) && goal.shows(prepared, outcome)) {
              return !mustPassOnModel || !failsOnModel(candidate);
            }
          }
        } catch (const InputError&) {   // The step made the scenario meaningless.
        } catch (const NotModelled&) {  // The step led to code that kfcheck cannot run.
        }
        return false;
      },
      goal.retype);
  runner.reach() = counted;
  return smallest;
}

void unpinIfNeedless(Runner& runner, Scenario& scenario, const ShrinkGoal& goal, uint64_t seed) {
  constexpr uint64_t kSchedules = 16;
  const Reach counted = runner.reach();
  const Case prepared = runner.prepare(scenario);
  // A long case keeps its schedule, which also keeps its replay short.
  bool always = effortOf(prepared.plan) < kEffortOfASecond / 100;
  for (uint64_t i = 0; i < kSchedules && always; ++i) {
    always = !wasInterrupted() && goal.shows(prepared, runner.run(prepared, seed + i, nthSchedule(seed, i)));
  }
  if (always) {
    scenario.seed.reset();
    scenario.schedule.reset();
  }
  runner.reach() = counted;
}

}  // namespace kfcheck
