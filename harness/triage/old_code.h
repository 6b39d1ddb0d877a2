#pragma once

#include "harness/sim/runner.h"
#include "harness/triage/novelty.h"

namespace kfcheck {

/// The code before a change, and the runs on both sides that tell whether a finding is new.
class OldCode {
 public:
  /// One case on both sides. It is run under only as many schedules as its findings need.
  class CaseComparison {
   public:
    /// `findings` are those of the case's own schedule on the new code.
    CaseComparison(OldCode& code, const Case& prepared, const FindingList& findings);

    /// Runs both sides until the novelty is certain, or no higher than `settlesFor`. A finding that came up in too
    /// few runs to tell it from luck is Unclear.
    Novelty judge(const Finding& finding, Novelty settlesFor);
    /// With a few runs, for the candidates of a minimiser.
    Novelty estimate(const Finding& finding);
    [[nodiscard]] const Evidence& evidence() const { return evidence_; }

   private:
    void runOld(const Schedule& schedule);
    void runBothAgain();

    OldCode& code_;
    const Case& now_;
    std::optional<Case> before_;
    Evidence evidence_;
    size_t affordableRuns_;
  };

  OldCode(Target& before, Target& now) : before_(before), now_(now) {}

  /// Nothing if the old code cannot run the scenario.
  std::optional<Case> prepare(const Scenario& scenario);
  Runner& runner() { return before_; }
  Runner& runnerOfNewCode() { return now_; }
  /// Why no case can run on the old code, if none can.
  [[nodiscard]] const std::optional<Finding>& breakage() const { return breakage_; }

 private:
  struct Sameness {
    bool limits;
    bool garbage;
  };

  const Sameness& samenessOf(const Build& build);

  Runner before_;
  /// Its runs are no cases of the search, and so are not counted with them.
  Runner now_;
  std::map<Build, Sameness> sameness_;
  std::optional<Finding> breakage_;
};

}  // namespace kfcheck
