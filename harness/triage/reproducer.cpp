#include "harness/triage/reproducer.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

/// A fault that stood by itself must not become the effect of another.
const Finding* findAgain(const FindingList& run, const Finding& wanted) {
  const auto found = std::find_if(run.begin(), run.end(), [&](const Finding& finding) {
    return finding.identity() == wanted.identity() && finding.severity == wanted.severity &&
           (finding.cause.empty() || !wanted.cause.empty());
  });
  return found == run.end() ? nullptr : &*found;
}

ShrinkGoal goalOf(const Finding& finding, Effort budget, const Reproducers::Condition& condition) {
  return {[&finding, condition](const Case& prepared, const Outcome& outcome) {
            const Finding* again = findAgain(outcome.findings, finding);
            return again != nullptr && (!condition || condition(prepared, outcome.findings, *again));
          },
          budget};
}

bool givesKind(Runner& runner, const Scenario& scenario, const Finding& finding) {
  try {
    return findSameKind(runner.run(runner.prepare(scenario), *scenario.seed, *scenario.schedule).findings, finding) !=
           nullptr;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

FindingList Reproducers::findingsOf(const Case& prepared) {
  return runner_.run(prepared, *prepared.scenario.seed, *prepared.scenario.schedule).findings;
}

bool Reproducers::givesSameKind(const Scenario& scenario, const Finding& finding) {
  return findSameKind(findingsOf(runner_.prepare(scenario)), finding) != nullptr;
}

Scenario Reproducers::minimise(const Scenario& scenario, const Finding& finding, Effort budget,
                               const Condition& condition) {
  return shrink(runner_, scenario, goalOf(finding, budget, condition));
}

Scenario Reproducers::minimiseKeepingBlame(const Scenario& scenario, const Finding& finding, Effort budget) {
  ModelTarget model;
  Runner onModel(model);
  // The model has no lines of the code under test, so it cannot give a finding that lies in one.
  if (finding.code.line != 0 || givesKind(onModel, scenario, finding)) {
    return minimise(scenario, finding, budget, {});
  }
  return minimise(scenario, finding, budget, [&](const Case& prepared, const FindingList&, const Finding&) {
    return !givesKind(onModel, prepared.scenario, finding);
  });
}

Scenario Reproducers::minimiseKeepingNew(const Scenario& scenario, const Finding& finding, Effort budget, OldCode& old,
                                         Novelty novelty) {
  Scenario smallest =
      minimise(scenario, finding, budget, [&](const Case& prepared, const FindingList& run, const Finding& again) {
        return OldCode::CaseComparison(old, prepared, run).estimate(again) >= novelty;
      });
  const Case prepared = runner_.prepare(smallest);
  const FindingList run = findingsOf(prepared);
  const Finding* again = findAgain(run, finding);
  const bool isStillNew =
      again != nullptr && OldCode::CaseComparison(old, prepared, run).judge(*again, Novelty::Known) != Novelty::Known;
  return isStillNew ? smallest : scenario;
}

void Reproducers::unpinIfNeedless(Scenario& scenario, const Finding& finding) {
  kfcheck::unpinIfNeedless(runner_, scenario, goalOf(finding, 0, {}), seed_);
}

std::string Reproducers::describeOnOldCode(const Scenario& scenario, const Finding& finding, OldCode& old) {
  const Case prepared = runner_.prepare(scenario);
  const OldCode::CaseComparison comparison(old, prepared, {});
  if (comparison.evidence().before.empty()) {
    return "this case could not be run.";
  }
  const FindingList& run = comparison.evidence().before.front();
  if (const Finding* same = findSameKind(run, finding)) {
    return "this case went wrong in another way. " + same->message;
  }
  const auto other =
      std::find_if(run.begin(), run.end(), [](const Finding& each) { return each.isError() && !each.isRule(); });
  return other == run.end() ? "this case passed."
                            : fmt::format("this case did not give that, but {}. {}", other->check, other->message);
}

std::string Reproducers::explain(Scenario scenario, const Finding& finding, ReportedFinding& into) {
  scenario.expectOnHeaders.clear();
  std::string text = printScenario(scenario);
  // The report quotes the file's own lines, so it comes from running what was written.
  const Scenario written = parseScenario(text, into.reproducer);
  const Case prepared = runner_.prepare(written);
  Witness witness;
  const FindingList run =
      runner_.run(prepared, written.seed.value_or(seed_), written.schedule.value_or(nthSchedule(seed_, 0)), &witness)
          .findings;
  const auto again = std::find_if(run.begin(), run.end(), [&](const Finding& each) {
    return each.identity() == finding.identity() && each.severity == finding.severity;
  });
  if (again != run.end()) {
    into.finding = *again;
    into.explanation = witness.explain(prepared, *again);
    std::copy_if(run.begin(), run.end(), std::back_inserter(into.consequences),
                 [&](const Finding& each) { return each.cause == finding.identity() && each.isError(); });
  }
  into.finding.cause.clear();
  return text;
}

}  // namespace kfcheck
