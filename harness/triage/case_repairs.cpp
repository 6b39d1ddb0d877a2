#include "harness/triage/case_repairs.h"

#include <algorithm>

#include "harness/sim/seeded_chooser.h"
#include "harness/triage/effort.h"

namespace kfcheck {

FindingList repairsIn(const Scenario& scenario, OldCode& old, uint64_t scheduleSeed) {
  constexpr int64_t kTooOftenForLuck = 8;
  const std::optional<Case> before = old.prepare(scenario);
  if (!before || !before->keepsTheRules()) {
    return {};
  }
  const Case now = old.runnerOfNewCode().prepare(scenario);
  const auto errorsOf = [&](Runner& runner, const Case& prepared, int64_t number) {
    const Schedule schedule = nthSchedule(scheduleSeed, static_cast<uint64_t>(number));
    FindingList errors = runner.run(prepared, *scenario.seed, schedule).findings;
    std::erase_if(errors, [](const Finding& finding) { return !finding.isError(); });
    return errors;
  };
  // Most scenarios pass. In the others, a fault may show on few schedules, since another hides it on the rest.
  const int64_t schedules = std::clamp<int64_t>(kEffortOfASecond / 20 / effortOf(before->plan), kTooOftenForLuck, 128);
  FindingList gone;
  std::vector<FindingList> earlier;
  for (int64_t i = 0; i < schedules && (i == 0 || !gone.empty()); ++i) {
    for (const Finding& error : earlier.emplace_back(errorsOf(old.runner(), *before, i))) {
      if (findSameKind(gone, error) == nullptr) {
        gone.push_back(error);
      }
    }
  }
  std::erase_if(gone, [&](const Finding& error) {
    const auto givesIt = [&](const FindingList& run) { return findSameKind(run, error) != nullptr; };
    return std::count_if(earlier.begin(), earlier.end(), givesIt) < kTooOftenForLuck;
  });
  for (int64_t i = 0; i < schedules && !gone.empty(); ++i) {
    const FindingList later = errorsOf(old.runnerOfNewCode(), now, i);
    std::erase_if(gone, [&](const Finding& error) { return findSameKind(later, error) != nullptr; });
  }
  FindingList causes;
  std::copy_if(gone.begin(), gone.end(), std::back_inserter(causes), [&](const Finding& finding) {
    return std::none_of(gone.begin(), gone.end(),
                        [&](const Finding& each) { return each.identity() == finding.cause; });
  });
  return causes;
}

}  // namespace kfcheck
