#include "cli/run_kernel.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "harness/kernel/host/golden.h"
#include "harness/kernel/host/run_kernel.h"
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
  const bool any = std::any_of(options.operands.begin(), options.operands.end(), kernel::isKernelSource);
  if (any && options.operands.size() > 1) {
    throw InputError("a kernel's source is run by itself. Name one file");
  }
  if (!any && (!options.includeFolders.empty() || !options.golden.empty() || options.blocks)) {
    throw InputError("-I, --golden and --blocks are for a kernel's source, whose name ends in .asc or .cpp");
  }
  return any;
}

int runKernelCommand(const Options& options) {
  limitTimeAfterInterrupt(std::chrono::seconds(2));
  const kernel::KernelSource source = kernelSourceOf(options);
  Report report = newReport(options);
  report.target = options.operands.front();
  const Timeline timeline = kernel::runKernel(source, kernelSettingsOf(options), report);
  for (ReportedFinding& entry : report.findings) {
    entry.replay = kernelReplayCommand(options, source.chip);
  }
  const int status = publish(report, options);
  Scenario listed;
  listed.file = source.file;
  deliver(options.reports.trace, [&] { return formatTrace(timeline, source.file); });
  deliver(options.reports.html, [&] { return formatHtml(report, timeline, listed); });
  return status;
}

}  // namespace kfcheck
