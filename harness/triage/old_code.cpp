#include "harness/triage/old_code.h"

#include <algorithm>

#include "harness/checks/wire_layout.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/effort.h"

namespace kfcheck {
namespace {

/// If both sides gave a finding equally often, one in eight million would show this many times on the new side first.
constexpr size_t kConvincingRuns = 24;
constexpr size_t kMostRuns = 192;
constexpr size_t kFewRuns = 4;

size_t affordableRuns(const Case& prepared) {
  if (prepared.scenario.cube) {
    return 1;
  }
  return std::clamp<size_t>(static_cast<size_t>(kEffortOfASecond / effortOf(prepared.plan)), 2 * kFewRuns, kMostRuns);
}

}  // namespace

std::optional<Case> OldCode::prepare(const Scenario& scenario) {
  try {
    return before_.prepare(scenario);
  } catch (const BrokenTarget& broken) {
    breakage_ = broken.finding;
  } catch (const InputError&) {   // The change may be what makes the scenario possible.
  } catch (const NotModelled&) {  // Or what takes away the part that kfcheck lacks.
  }
  return std::nullopt;
}

const OldCode::Sameness& OldCode::samenessOf(const Build& build) {
  if (const auto known = sameness_.find(build); known != sameness_.end()) {
    return known->second;
  }
  const TransportLimits was = before_.target().limits(build);
  const TransportLimits is = now_.target().limits(build);
  const bool limits = was.ringSlots == is.ringSlots && was.stagingBytes == is.stagingBytes &&
                      was.eventWindow == is.eventWindow && was.maxBlocks == is.maxBlocks;
  const bool garbage = limits && was.workspaceBytes == is.workspaceBytes &&
                       wireDifferences(before_.target().wire(build), now_.target().wire(build)).empty();
  return sameness_[build] = {limits, garbage};
}

OldCode::CaseComparison::CaseComparison(OldCode& code, const Case& prepared, const FindingList& findings)
    : code_(code),
      now_(prepared),
      before_(code.prepare(prepared.scenario)),
      evidence_{.now = {findings}},
      affordableRuns_(affordableRuns(prepared)) {
  if (before_ && !prepared.scenario.cube) {
    const Sameness& same = code.samenessOf(prepared.build);
    evidence_.sameLimits = same.limits && before_->keepsTheRules() == prepared.keepsTheRules();
    evidence_.sameGarbage = same.garbage;
  }
  runOld(*prepared.scenario.schedule);
}

void OldCode::CaseComparison::runOld(const Schedule& schedule) {
  try {
    if (before_) {
      evidence_.before.push_back(code_.before_.run(*before_, *now_.scenario.seed, schedule).findings);
    }
  } catch (const NotModelled&) {
    before_.reset();
    evidence_.sameLimits = false;
  }
}

void OldCode::CaseComparison::runBothAgain() {
  Schedule schedule = nthSchedule(0, evidence_.now.size());
  schedule.splitPosts = now_.scenario.schedule->splitPosts;
  evidence_.now.push_back(code_.now_.run(now_, *now_.scenario.seed, schedule).findings);
  runOld(schedule);
}

Novelty OldCode::CaseComparison::judge(const Finding& finding, Novelty settlesFor) {
  for (;; runBothAgain()) {
    const Novelty novelty = noveltyOf(finding, evidence_);
    if (novelty <= settlesFor || !before_) {
      return novelty;
    }
    const size_t runs = evidence_.now.size();
    const auto seen = static_cast<size_t>(std::count_if(evidence_.now.begin(), evidence_.now.end(),
                                                        [&](const auto& run) { return findSameKind(run, finding); }));
    if ((novelty == Novelty::New ? seen : runs) >= kConvincingRuns) {
      return novelty;
    }
    // A rare finding that is on record already is not worth the longest search in each of its cases.
    const size_t most = settlesFor == Novelty::Known ? affordableRuns_ : std::min(affordableRuns_, 2 * kConvincingRuns);
    if (runs >= most || wasInterrupted()) {
      return seen == runs && runs >= most ? novelty : Novelty::Unclear;
    }
  }
}

Novelty OldCode::CaseComparison::estimate(const Finding& finding) {
  while (before_ && evidence_.now.size() < std::min(kFewRuns, affordableRuns_) &&
         noveltyOf(finding, evidence_) != Novelty::Known) {
    runBothAgain();
  }
  return noveltyOf(finding, evidence_);
}

}  // namespace kfcheck
