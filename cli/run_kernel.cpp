#include "cli/run_kernel.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "harness/kernel/host/golden.h"
#include "harness/kernel/host/run_kernel.h"
#include "harness/kernel/operator/run_operator.h"
#include "harness/report/escape.h"
#include "harness/report/html_report.h"
#include "harness/report/trace_report.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"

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

int runKernelCommand(const Options& options) {
  limitTimeAfterInterrupt(std::chrono::seconds(2));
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
  Report report = newReport(options);
  report.target = options.operands.front();
  const kernel::KernelSettings settings = kernelSettingsOf(options);
  const Timeline timeline = description ? kernel::runOperator(*description, source, settings, report)
                                        : kernel::runKernel(source, settings, report);
  for (ReportedFinding& entry : report.findings) {
    entry.replay = kernelReplayCommand(options, source.chip);
  }
  const int status = publish(report, options);
  Scenario listed;
  listed.file = description ? description->source : source.file;
  deliver(options.reports.trace, [&] { return formatTrace(timeline, source.file); });
  deliver(options.reports.html, [&] { return formatHtml(report, timeline, listed); });
  return status;
}

}  // namespace kfcheck
