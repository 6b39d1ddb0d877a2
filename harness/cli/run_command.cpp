#include <fmt/core.h>

#include "harness/cli/commands.h"
#include "harness/report/tensor_dump.h"
#include "harness/report/trial.h"
#include "harness/scenario/input_error.h"
#include "harness/scenario/scenario_parser.h"

namespace kfcheck {
namespace {

class TensorDumper : public Spectator {
 public:
  explicit TensorDumper(std::filesystem::path folder) : folder_(std::move(folder)) {}
  void end(const Watched& watched, Checkers& /*checkers*/) override { dumpTensors(watched, folder_); }
  void endCubeProgram(const CubeOutcome& outcome) override { dumpTensors(outcome, folder_); }

 private:
  std::filesystem::path folder_;
};

}  // namespace

int runCommand(const Options& options) {
  if (!options.dump.empty() && options.operands.size() > 1) {
    throw InputError("--dump takes one scenario at a time");
  }
  std::vector<Scenario> scenarios;
  std::vector<Target::Need> needs;
  for (const std::string& file : options.operands) {
    applyDefines(scenarios.emplace_back(loadScenario(file)), options.target.defines);
    needs.push_back(Target::Need::of(scenarios.back()));
  }
  const std::unique_ptr<Target> target = openTarget(options.target);
  try {
    target->prepare(needs);
  } catch (const BrokenTarget&) {  // Each trial reports it.
  }

  Runner runner(*target);
  Report report = newReport(options);
  TensorDumper dumper(options.dump);
  for (const Scenario& scenario : scenarios) {
    const auto start = std::chrono::steady_clock::now();
    Trial trial =
        runTrial(runner, scenario, {options.seed, options.schedules, options.dump.empty() ? nullptr : &dumper});
    const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    report.seconds += seconds;
    report.stages.push_back(
        {scenario.file, fmt::format("{} schedule{}", trial.schedules, trial.schedules == 1 ? "" : "s"), seconds});
    for (ReportedFinding& entry : trial.findings) {
      entry.replay = replayCommand(options, scenario.file);
      report.findings.push_back(std::move(entry));
    }
  }
  report.reach = runner.reach();
  return publish(report, options);
}

}  // namespace kfcheck
