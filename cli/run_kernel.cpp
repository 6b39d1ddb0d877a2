#include "cli/run_kernel.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "harness/kernel/host/golden.h"
#include "harness/kernel/host/run_kernel.h"
#include "harness/kernel/operator/run_operator.h"
#include "harness/report/escape.h"
#include "harness/report/html_report.h"
#include "harness/report/trace_report.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/triage/trial.h"

namespace kfcheck {
namespace {

kernel::KernelSource kernelSourceOf(const Options& options) {
  const TargetOptions& target = options.target;
  if (!target.queueHeader.empty() || !target.serviceHeader.empty() || !options.dump.empty()) {
    throw InputError("--queue-header, --service-header and --dump are for scenarios, not for a kernel's source");
  }
  kernel::KernelSource source{.file = options.operands.front(),
                              .chip = target.chip.value_or(Chip::Ascend2201),
                              .includeFolders = options.includeFolders,
                              .defines = target.defines};
  // These throw if the file or the folder cannot be read.
  (void)readFile(source.file, INT64_MAX);
  if (!target.headers.empty() && !(source.release = Release::find(target.headers))) {
    throw InputError(target.headers.string(), 0,
                     "a kernel needs a whole release. " + Release::explainAbsence(target.headers));
  }
  for (const std::filesystem::path& folder : source.includeFolders) {
    if (!std::filesystem::is_directory(folder)) {
      throw InputError(folder.string(), 0, "-I names no folder");
    }
  }
  return source;
}

kernel::KernelSettings kernelSettingsOf(const Options& options) {
  kernel::KernelSettings settings{.seed = options.seed,
                                  .schedules = options.schedules,
                                  .blocks = options.blocks,
                                  .keepsTimeline = !options.reports.trace.empty() || !options.reports.html.empty()};
  for (const std::string& given : options.golden) {
    const kernel::Golden& golden = settings.golden.emplace_back(kernel::parseGolden(given));
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(golden.expected, ignored)) {
      throw InputError(golden.expected.string(), 0, "--golden names no such file");
    }
    if (std::filesystem::equivalent(golden.output, golden.expected, ignored)) {
      throw InputError(golden.expected.string(), 0, "--golden would compare this file with itself");
    }
  }
  return settings;
}

/// The program reads and writes its files from the folder that it runs in.
std::string kernelReplayCommand(const Options& options, Chip chip) {
  std::string command = fmt::format("cd {} && {} --chip {}", shellWord(std::filesystem::current_path().string()),
                                    replayCommand(options, options.operands.front()), profile(chip).name);
  for (const std::filesystem::path& folder : options.includeFolders) {
    command += " -I " + shellWord(folder.string());
  }
  for (const std::string& golden : options.golden) {
    command += " --golden " + shellWord(golden);
  }
  return options.blocks ? fmt::format("{} --blocks {}", command, *options.blocks) : command;
}

/// Nothing unless the model gives one of the kernel's errors for these calls alone.
std::optional<Scenario> reproduced(const std::string& calls, const Options& options, const Report& report) {
  try {
    const Scenario scenario = parseScenario(calls, options.operands.front());
    ModelTarget model;
    Runner runner(model);
    const Trial trial = runTrial(runner, scenario, {.seed = options.seed, .schedules = 2});
    const bool agrees = std::any_of(report.findings.begin(), report.findings.end(), [&](const ReportedFinding& entry) {
      return entry.finding.isError() && trial.found(entry.finding.check);
    });
    return agrees ? std::optional(scenario) : std::nullopt;
  } catch (const InputError&) {
    // The calls are past what a scenario can say, or past its limits.
    return std::nullopt;
  }
}

struct KernelRun {
  Chip chip{};
  std::filesystem::path source;
  Timeline timeline;
  std::optional<Scenario> failedCalls;
};

KernelRun runFile(const Options& options, Report& report) {
  kernel::KernelSource source = kernelSourceOf(options);
  std::optional<kernel::OperatorDescription> description;
  if (kernel::isOperatorFile(source.file)) {
    description = kernel::loadOperator(source.file);
    source.chip = description->chip.value_or(source.chip);
    if (source.chip != options.target.chip.value_or(source.chip)) {
      throw InputError(source.file.string(), 0,
                       fmt::format("it is for chip {}, which --chip leaves out", profile(source.chip).name));
    }
  }
  kernel::KernelSettings settings = kernelSettingsOf(options);
  std::string calls;
  settings.takeFailedCalls = [&](const std::string& scenario) { calls = scenario; };
  Timeline timeline = description ? kernel::runOperator(*description, source, settings, report)
                                  : kernel::runKernel(source, settings, report);
  return {source.chip, description ? description->source : source.file, std::move(timeline),
          calls.empty() ? std::nullopt : reproduced(calls, options, report)};
}

}  // namespace

bool namesKernels(const Options& options) {
  const bool any = std::any_of(options.operands.begin(), options.operands.end(), [](const std::string& file) {
    return kernel::isKernelSource(file) || kernel::isOperatorFile(file);
  });
  if (any && options.operands.size() > 1) {
    throw InputError("a kernel's source is run by itself. Name one file");
  }
  if (!any && (!options.includeFolders.empty() || !options.golden.empty() || options.blocks)) {
    throw InputError(
        "-I, --golden and --blocks are for a kernel's source, whose name ends in .asc or .cpp, or an operator's file");
  }
  return any;
}

Scenario failedCallsOf(const Options& options) {
  Report ignored;
  const KernelRun run = runFile(options, ignored);
  if (!run.failedCalls) {
    throw InputError(options.operands.front(), 0,
                     "it has no error that its Matmul calls give by themselves, so there is no scenario to minimise");
  }
  return *run.failedCalls;
}

int runKernelCommand(const Options& options) {
  limitTimeAfterInterrupt(std::chrono::seconds(2));
  Report report = newReport(options);
  report.target = options.operands.front();
  const KernelRun run = runFile(options, report);
  for (ReportedFinding& entry : report.findings) {
    entry.replay = kernelReplayCommand(options, run.chip);
  }
  if (run.failedCalls) {
    report.notes.emplace_back(
        "The Matmul calls fail by themselves too. For a small scenario that shows it, give the same file and options "
        "to kfcheck minimize, with -o small.toml.");
  }
  const int status = publish(report, options);
  Scenario listed;
  listed.file = run.source;
  deliver(options.reports.trace, [&] { return formatTrace(run.timeline, options.operands.front()); });
  deliver(options.reports.html, [&] { return formatHtml(report, run.timeline, listed); });
  return status;
}

}  // namespace kfcheck
