#include "harness/triage/trial.h"

#include <algorithm>

#include "harness/sim/seeded_chooser.h"
#include "harness/support/interrupt.h"
#include "harness/triage/effort.h"

namespace kfcheck {
namespace {

int64_t affordableSchedules(const Plan& plan) {
  constexpr int64_t kMostSchedules = 2000;
  return std::clamp<int64_t>(kEffortOfASecond / effortOf(plan), 1, kMostSchedules);
}

void addNew(Trial& trial, const Case& prepared, const Witness& witness, const Finding& finding) {
  const auto same = std::find_if(trial.findings.begin(), trial.findings.end(), [&](const ReportedFinding& entry) {
    return entry.finding.check == finding.check && entry.finding.subject == finding.subject &&
           entry.finding.code.function == finding.code.function;
  });
  if (same == trial.findings.end() || same->finding.severity < finding.severity) {
    (same == trial.findings.end() ? trial.findings.emplace_back() : *same) = {
        .finding = finding, .reproducer = prepared.scenario.file, .explanation = witness.explain(prepared, finding)};
  }
}

}  // namespace

bool Trial::found(Check check) const {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const ReportedFinding& entry) { return entry.finding.check == check; });
}

bool Trial::passed() const {
  return std::none_of(findings.begin(), findings.end(),
                      [](const ReportedFinding& entry) { return entry.finding.isError(); });
}

Trial runTrial(Runner& runner, const Scenario& scenario, const TrialOptions& options) {
  Trial trial;
  try {
    const Case prepared = runner.prepare(scenario);
    for (const std::string& note : notesOn(scenario)) {
      trial.notes.push_back(scenario.file + ": " + note);
    }
    const uint64_t dataSeed = scenario.seed.value_or(options.seed);
    const int64_t wanted =
        scenario.schedule || scenario.cube ? 1 : options.schedules.value_or(affordableSchedules(prepared.plan));
    for (; trial.schedules < wanted && (trial.schedules == 0 || !wasInterrupted()); ++trial.schedules) {
      const Schedule schedule =
          scenario.schedule.value_or(nthSchedule(options.seed, static_cast<uint64_t>(trial.schedules)));
      const bool passedSoFar = trial.passed();
      Witness witness;
      const Outcome outcome = runner.run(prepared, dataSeed, schedule, &witness);
      for (const Finding& finding : outcome.findings) {
        addNew(trial, prepared, witness, finding);
      }
      if (trial.schedules == 0 || (passedSoFar && !trial.passed())) {
        trial.telling = schedule;
      }
    }
    if (options.spectator != nullptr) {
      const Reach counted = runner.reach();
      runner.run(prepared, dataSeed, trial.telling, options.spectator);
      runner.reach() = counted;
    }
  } catch (const BrokenTarget& broken) {
    trial.findings.push_back({.finding = broken.finding, .reproducer = scenario.file});
  }
  // A reproducer may meet a known fault on its way to the one that it was written for.
  std::stable_partition(trial.findings.begin(), trial.findings.end(), [&](const ReportedFinding& entry) {
    return name(entry.finding.check) == scenario.expect && entry.finding.cause.empty();
  });
  return trial;
}

}  // namespace kfcheck
