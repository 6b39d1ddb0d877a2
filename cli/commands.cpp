#include "cli/commands.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

#include "harness/report/escape.h"
#include "harness/report/json_report.h"
#include "harness/report/junit_report.h"
#include "harness/report/markdown_report.h"
#include "harness/report/sarif_report.h"
#include "harness/report/text_report.h"
#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

void printAll(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
  }
}

Colour colourOfTerminal() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (refusal == nullptr || *refusal == '\0') ? Colour::On : Colour::Off;
}

}  // namespace

std::unique_ptr<Target> openTarget(const TargetOptions& options) {
  HeaderFiles files = HeaderFiles::find(options.headers, options.queueHeader, options.serviceHeader);
  if (files.empty()) {
    return std::make_unique<ModelTarget>();
  }
  return openSources(std::move(files), options.engine);
}

Report newReport(const Options& options) {
  std::string target;
  for (const std::filesystem::path& path :
       {options.target.headers, options.target.queueHeader, options.target.serviceHeader}) {
    target += path.empty() ? "" : (target.empty() ? "" : " and ") + path.string();
  }
  return {.command = options.command,
          .target = target.empty() ? "the model" : target,
          .seed = options.seed,
          .strict = options.strict};
}

std::string targetArguments(const Options& options) {
  std::string command;
  const auto add = [&](std::string_view flag, const std::string& value) {
    command += value.empty() ? "" : fmt::format(" {} {}", flag, shellWord(value));
  };
  add("--headers", options.target.headers);
  add("--queue-header", options.target.queueHeader);
  add("--service-header", options.target.serviceHeader);
  for (const auto& [macro, value] : options.target.defines) {
    add("-D", fmt::format("{}={}", macro, value));
  }
  return command;
}

std::string replayCommand(const Options& options, const std::string& file) {
  return fmt::format("kfcheck run {}{}{} --seed {}", shellWord(file.starts_with('-') ? "./" + file : file),
                     targetArguments(options),
                     options.schedules ? fmt::format(" --schedules {}", *options.schedules) : "", options.seed);
}

void deliver(const std::string& file, const std::function<std::string()>& contents) {
  if (!file.empty()) {
    file == "-" ? printAll(contents()) : writeFile(file, contents());
  }
}

int publish(const Report& report, const Options& options) {
  const ReportFiles& files = options.reports;
  // The text comes first, so that a file which cannot be written does not take the findings with it.
  deliver(files.takeStandardOutput() ? "" : "-", [&] { return formatText(report, colourOfTerminal()); });
  deliver(files.json, [&] { return formatJson(report); });
  deliver(files.junit, [&] { return formatJunit(report); });
  deliver(files.sarif, [&] { return formatSarif(report); });
  deliver(files.markdown, [&] { return formatMarkdown(report); });
  return static_cast<int>(report.verdict());
}

}  // namespace kfcheck
