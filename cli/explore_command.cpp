#include <fmt/core.h>

#include "cli/case_file.h"
#include "cli/commands.h"
#include "cli/output_checks.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/source_notes.h"
#include "harness/triage/trial.h"
#include "properties/explore/explore.h"

namespace kfcheck {
namespace {

/// The first line comes after a second, and the gaps grow, so that a long search leaves a short log.
class SearchProgress {
 public:
  void operator()(const Exploration& sofar) {
    constexpr double kLongestGap = 60;
    if (sofar.seconds < next_) {
      return;
    }
    next_ = sofar.seconds + std::min(sofar.seconds / 2, kLongestGap);
    const std::string bound =
        sofar.completedBound ? fmt::format(", pre-emption bound {} done", *sofar.completedBound) : "";
    std::fputs(fmt::format("explore: {:.0f} s, {} states, {} transitions, {} runs{}\n", sofar.seconds, sofar.states,
                           sofar.transitions, sofar.runs, bound)
                   .c_str(),
               stderr);
  }

 private:
  double next_ = 0;
};

ExploreOptions exploreOptions(const Options& options, const Scenario& scenario) {
  constexpr Seconds kDefaultTime{600};
  ExploreOptions settings{
      .seed = options.seed,
      .splitPosts = options.splitPosts == 0 && scenario.schedule ? scenario.schedule->splitPosts : options.splitPosts,
      .time = options.time.value_or(kDefaultTime),
      .progress = SearchProgress()};
  settings.memoryBytes = options.memoryBytes.value_or(settings.memoryBytes);
  settings.movesAfterError = options.failFast ? 0 : settings.movesAfterError;
  return settings;
}

/// Writes the scenario with the schedule pinned, and reports what that file gives.
void addCounterexample(Report& report, const Options& options, Runner& runner, Scenario scenario,
                       const FailingSchedule& counterexample, size_t number) {
  const Finding& first = counterexample.findings.front();
  scenario.seed = scenario.seed.value_or(options.seed);
  scenario.schedule = counterexample.schedule;
  scenario.expect = name(first.check);
  scenario.expectOnHeaders.clear();
  const std::string file =
      options.out /
      fmt::format("{}-{}-{}.toml", std::filesystem::path(scenario.file).stem().string(), number, first.check);
  writeFile(file, fmt::format("# {} in a schedule with {} pre-emption{}.\n{}", first.check, counterexample.preemptions,
                              counterexample.preemptions == 1 ? "" : "s", printScenario(relocated(scenario, file))));
  for (ReportedFinding& entry : runTrial(runner, loadScenario(file)).findings) {
    const auto isSame = [&](const Finding& finding) { return finding.identity() == entry.finding.identity(); };
    if (std::any_of(counterexample.findings.begin(), counterexample.findings.end(), isSame)) {
      entry.replay = replayCommand(options, file);
      report.findings.push_back(std::move(entry));
    }
  }
}

}  // namespace

int exploreCommand(const Options& options) {
  // The search stops between two runs, but one run may take minutes.
  limitTimeAfterInterrupt(std::chrono::seconds(20));
  Scenario scenario = loadScenario(options.operands.front());
  checkOutputsSpareDataFiles(options, scenario);
  applyDefines(scenario, options.target.defines);
  const std::unique_ptr<Target> target = openTarget(options.target);
  if (target->engine() == EngineKind::Release) {
    throw NotModelled("The explorer cannot tell the states of a release's own engine apart. Leave --engine out.");
  }
  Runner runner(*target);
  Report report = newReport(options);
  try {
    const ExploreOptions settings = exploreOptions(options, scenario);
    const Exploration exploration = explore(runner, runner.prepare(scenario), settings);
    report.reach = runner.reach();
    report.seconds = exploration.seconds;
    const std::string posts = scenario.launch.usesSsbuf() ? "posts land store by store"
                              : settings.splitPosts == 0
                                  ? "posts land whole"
                                  : fmt::format("posts land in {}-byte pieces", settings.splitPosts);
    report.stages.push_back({scenario.file, fmt::format("{}; {}", exploration.summary(), posts), exploration.seconds});
    if (exploration.stop != Exploration::Stop::Complete && exploration.stop != Exploration::Stop::FoundError) {
      report.undecided.push_back(fmt::format("{}: {}", scenario.file, exploration.summary()));
    }
    if (exploration.stop == Exploration::Stop::Interrupted) {
      markInterrupted(report, "the remaining schedules");
    }
    size_t number = 0;
    for (const FailingSchedule& counterexample : exploration.counterexamples) {
      addCounterexample(report, options, runner, scenario, counterexample, ++number);
    }
  } catch (const BrokenTarget& broken) {
    report.findings.push_back({.finding = broken.finding, .reproducer = scenario.file});
  }
  noteSources(report, *target, options.target.defines);
  return publish(report, options);
}

}  // namespace kfcheck
