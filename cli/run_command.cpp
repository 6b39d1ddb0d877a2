#include <fmt/format.h>

#include "cli/case_file.h"
#include "cli/commands.h"
#include "cli/run_kernel.h"
#include "harness/report/html_report.h"
#include "harness/report/tensor_dump.h"
#include "harness/report/trace_report.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/source_notes.h"
#include "harness/triage/trial.h"

namespace kfcheck {
namespace {

/// Keeps what --dump, --trace and --html want of the schedule that tells most.
class Keeper : public Spectator {
 public:
  explicit Keeper(const Options& options) : options_(options) {}

  [[nodiscard]] bool isWanted() const { return draws() || !options_.dump.empty(); }

  void begin(const Watched& watched, Checkers& checkers) override {
    if (draws()) {
      recorder_.begin(watched, checkers);
    }
  }
  void end(const Watched& watched, Checkers& checkers) override {
    if (draws()) {
      recorder_.end(watched, checkers);
    }
    dump(watched);
  }
  void endCubeProgram(const CubeOutcome& outcome) override { dump(outcome); }

  void deliverPictures(const Report& report, const Scenario& scenario) {
    const Timeline timeline = scenario.cube && draws() ? timelineOf(*scenario.cube) : recorder_.take();
    deliver(options_.reports.trace, [&] { return formatTrace(timeline, scenario.file); });
    deliver(options_.reports.html, [&] { return formatHtml(report, timeline, scenario); });
  }

 private:
  [[nodiscard]] bool draws() const { return !options_.reports.trace.empty() || !options_.reports.html.empty(); }

  void dump(const auto& tensors) const {
    if (!options_.dump.empty()) {
      dumpTensors(tensors, options_.dump);
    }
  }

  const Options& options_;
  TimelineRecorder recorder_;
};

void addTrial(Report& report, const Options& options, Runner& runner, const Scenario& scenario, Keeper& keeper) {
  const auto start = std::chrono::steady_clock::now();
  Trial trial = runTrial(runner, scenario, {options.seed, options.schedules, keeper.isWanted() ? &keeper : nullptr});
  const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  report.seconds += seconds;
  report.stages.push_back(
      {scenario.file, fmt::format("{} schedule{}", trial.schedules, trial.schedules == 1 ? "" : "s"), seconds});
  for (ReportedFinding& entry : trial.findings) {
    entry.replay = replayCommand(options, scenario.file);
    report.findings.push_back(std::move(entry));
  }
  report.notes.insert(report.notes.end(), trial.notes.begin(), trial.notes.end());
  report.reach = runner.reach();
}

/// The report if a signal comes before the file numbered `next` is done.
Report interruptedAt(Report report, const Options& options, size_t next) {
  markInterrupted(report, fmt::format("{}", fmt::join(std::span(options.operands).subspan(next), ", ")));
  return report;
}

}  // namespace

int runCommand(const Options& options) {
  if (namesKernels(options)) {
    return runKernelCommand(options);
  }
  Keeper keeper(options);
  if (keeper.isWanted() && options.operands.size() > 1) {
    throw InputError("--dump, --trace and --html take one scenario at a time");
  }
  // One schedule may take minutes, and a scenario may come from a pipe that never ends.
  limitTimeAfterInterrupt(std::chrono::seconds(2));
  const std::unique_ptr<Target> target = openTarget(options.target);
  std::vector<Scenario> scenarios;
  for (const std::string& file : options.operands) {
    scenarios.push_back(loadCase(file, *target, options));
  }
  try {
    target->prepare(Target::Need::ofAll(scenarios));
  } catch (const BrokenTarget&) {  // Each trial reports it.
  } catch (const NotModelled&) {   // So does each trial that it concerns.
  }

  Runner runner(*target);
  Report report = newReport(options);
  for (size_t i = 0; i < scenarios.size(); ++i) {
    setEmergencyReport(interruptedAt(report, options, i), options);
    try {
      addTrial(report, options, runner, scenarios[i], keeper);
      throwIfInterrupted();
    } catch (const NotModelled& gap) {
      report.undecided.push_back(fmt::format("{}: {}", scenarios[i].file, gap.what()));
    } catch (const Interrupted&) {
      report = interruptedAt(std::move(report), options, i);
      break;
    }
  }
  noteSources(report, *target, options.target.defines);
  const int status = publish(report, options);
  keeper.deliverPictures(report, scenarios.front());
  return status;
}

}  // namespace kfcheck
