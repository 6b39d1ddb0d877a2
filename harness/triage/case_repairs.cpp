#include "harness/triage/case_repairs.h"

#include <algorithm>

#include "harness/sim/seeded_chooser.h"

namespace kfcheck {

FindingList repairsIn(const Scenario& scenario, OldCode& old, uint64_t scheduleSeed) {
  constexpr uint64_t kSchedules = 8;
  const std::optional<Case> before = old.prepare(scenario);
  if (!before || !before->keepsTheRules()) {
    return {};
  }
  const Case now = old.runnerOfNewCode().prepare(scenario);
  FindingList gone;
  for (uint64_t i = 0; i < kSchedules && (i == 0 || !gone.empty()); ++i) {
    const Schedule schedule = nthSchedule(scheduleSeed, i);
    const FindingList earlier = old.runner().run(*before, *scenario.seed, schedule).findings;
    const FindingList later = old.runnerOfNewCode().run(now, *scenario.seed, schedule).findings;
    gone = i == 0 ? earlier : gone;
    std::erase_if(gone, [&](const Finding& finding) {
      return !finding.isError() || findSameKind(earlier, finding) == nullptr || findSameKind(later, finding) != nullptr;
    });
  }
  FindingList causes;
  std::copy_if(gone.begin(), gone.end(), std::back_inserter(causes), [&](const Finding& finding) {
    return std::none_of(gone.begin(), gone.end(),
                        [&](const Finding& each) { return each.identity() == finding.cause; });
  });
  return causes;
}

}  // namespace kfcheck
