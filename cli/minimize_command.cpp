#include <fmt/core.h>

#include <set>

#include "cli/case_file.h"
#include "cli/commands.h"
#include "cli/run_kernel.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/sim/seeded_chooser.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/streams.h"
#include "harness/triage/shrink.h"
#include "harness/triage/source_notes.h"
#include "harness/triage/trial.h"

namespace kfcheck {
namespace {

using Kinds = std::set<std::pair<Check, std::string>>;

bool isHang(const Finding& finding) {
  return finding.traits().isVisibleEffect && (finding.traits().harms() & kEndOfCase) != 0;
}

/// Every error check, or every warning if there is no error. A finding in a header keeps its function too, and
/// a broken rule its clause: a wait with no request at all hangs as well, but is another mistake.
Kinds kindsIn(const std::vector<Finding>& findings, Severity severity) {
  Kinds kinds;
  for (const Finding& finding : findings) {
    if (finding.severity >= severity) {
      const bool isPlain = finding.cause.empty() && !finding.isRule() && !isHang(finding);
      kinds.emplace(finding.check,
                    isPlain || infoOf(finding.check).kind == CheckKind::CallRule ? finding.identity() : "");
    }
  }
  return kinds;
}

size_t countCalls(const Scenario& scenario) {
  size_t calls = scenario.cube ? scenario.cube->statements.size() : 0;
  for (size_t core = 0; core < (scenario.sameOnBoth ? 1 : kMaxVectorCores); ++core) {
    forEachCall(scenario.programs[core], [&](const CallSyntax&, int) { ++calls; });
  }
  return calls;
}

/// Pins the schedule that gives the most checks at once, and returns its findings.
std::vector<Finding> pinRichestSchedule(Runner& runner, Scenario& scenario, uint64_t seed, int64_t schedules) {
  const Case prepared = runner.prepare(scenario);
  const std::optional<Schedule> pinned = scenario.schedule;
  const auto richness = [](const std::vector<Finding>& findings) {
    return std::pair(kindsIn(findings, Severity::Error).size(), findings.size());
  };
  scenario.seed = scenario.seed.value_or(seed);
  std::vector<Finding> richest;
  for (uint64_t i = 0; i < static_cast<uint64_t>(schedules); ++i) {
    const Schedule schedule = pinned.value_or(nthSchedule(seed, i));
    if (Outcome outcome = runner.run(prepared, *scenario.seed, schedule);
        richness(outcome.findings) > richness(richest)) {
      richest = std::move(outcome.findings);
      scenario.schedule = schedule;
    }
  }
  return richest;
}

/// `calls` stands in for the file, if that is a kernel.
int minimize(const Options& options, std::optional<Scenario> calls) {
  constexpr Effort kBudget = 30 * kEffortOfASecond;
  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<Target> target = openTarget(options.target);
  Scenario scenario = calls ? std::move(*calls) : loadCase(options.operands.front(), *target, options);
  Runner runner(*target);
  const Trial trial = runTrial(runner, scenario, {.seed = options.seed});
  if (trial.findings.empty() || trial.schedules == 0) {
    throw InputError(scenario.file, 0,
                     trial.findings.empty() ? "the scenario gives no finding, so there is nothing to keep"
                                            : trial.findings.front().finding.message);
  }
  const Severity severity = trial.passed() ? Severity::Warning : Severity::Error;
  const std::vector<Finding> findings = pinRichestSchedule(runner, scenario, options.seed, trial.schedules);
  const Kinds wanted = kindsIn(findings, severity);
  const ShrinkGoal goal{[&](const Case& /*prepared*/, const Outcome& outcome) {
                          const Kinds kinds = kindsIn(outcome.findings, severity);
                          return std::includes(kinds.begin(), kinds.end(), wanted.begin(), wanted.end());
                        },
                        kBudget, Retype::Yes};
  Scenario smallest = shrink(runner, scenario, goal);
  unpinIfNeedless(runner, smallest, goal, options.seed);
  smallest = relocated(std::move(smallest), options.output);
  if (std::none_of(wanted.begin(), wanted.end(),
                   [&](const auto& kind) { return name(kind.first) == smallest.expect; })) {
    smallest.expect = name(std::find_if(findings.begin(), findings.end(), [&](const Finding& finding) {
                             return finding.severity >= severity;
                           })->check);
    smallest.expectOnHeaders.clear();
  }
  const std::string text = printScenario(smallest);
  writeFile(options.output, text);

  Report report = newReport(options);
  report.findings =
      runTrial(runner, parseScenario(text, options.output), {.seed = options.seed, .schedules = 16}).findings;
  for (ReportedFinding& entry : report.findings) {
    entry.replay = options.output == kStandardOutput ? "" : replayCommand(options, options.output);
  }
  report.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  report.stages.push_back(
      {"minimize",
       fmt::format("{} calls became {}, in {}", countCalls(scenario), countCalls(smallest), options.output.string()),
       report.seconds});
  noteSources(report, *target, options.target.defines);
  if (wasInterrupted()) {
    report.interrupted = true;
    markInterrupted(report, "minimising, so the file has the smallest scenario so far");
  }
  // The finding was the input. The command's own job is done.
  publish(report, options);
  return report.interrupted ? static_cast<int>(Verdict::Undecided) : 0;
}

}  // namespace

int minimizeCommand(const Options& options) {
  if (!namesKernels(options)) {
    return minimize(options, std::nullopt);
  }
  // The release and the macros belong to the kernel. Its calls are minimised on the model.
  Options onModel = options;
  onModel.target = {};
  return minimize(onModel, failedCallsOf(options));
}

}  // namespace kfcheck
