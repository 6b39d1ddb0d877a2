#pragma once

#include "harness/report/report.h"
#include "harness/triage/old_code.h"
#include "harness/triage/shrink.h"

namespace kfcheck {

/// Turns the case that gave a finding into a small scenario that shows it. Its runs are not counted as cases.
///
/// Each scenario that it takes has a seed and a schedule under which it gives the finding.
class Reproducers {
 public:
  using Condition = std::function<bool(const Case&, const FindingList&, const Finding&)>;

  /// `seed` is that of the replay commands.
  Reproducers(Target& target, uint64_t seed) : runner_(target), seed_(seed) {}

  FindingList findingsOf(const Case& prepared);
  /// Unlike the others, it takes any scenario with a seed and a schedule.
  bool givesSameKind(const Scenario& scenario, const Finding& finding);

  /// The result gives the finding, and meets the condition if there is one.
  Scenario minimise(const Scenario& scenario, const Finding& finding, Effort budget, const Condition& condition);
  /// A hang of the code under test must not turn into a kernel that hangs on the model too.
  Scenario minimiseKeepingBlame(const Scenario& scenario, const Finding& finding, Effort budget);
  /// A new fault must not turn into a known one with the same check.
  Scenario minimiseKeepingNew(const Scenario& scenario, const Finding& finding, Effort budget, OldCode& old,
                              Novelty novelty);
  void unpinIfNeedless(Scenario& scenario, const Finding& finding);

  /// What the old code does with the scenario, in a sentence.
  std::string describeOnOldCode(const Scenario& scenario, const Finding& finding, OldCode& old);
  /// Returns the text of `into.reproducer`, and fills in the finding and its explanation with the lines of that text.
  /// The scenario may have been unpinned.
  std::string explain(Scenario scenario, const Finding& finding, ReportedFinding& into);

 private:
  Runner runner_;
  uint64_t seed_;
};

}  // namespace kfcheck
