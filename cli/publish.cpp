#include "cli/publish.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "harness/report/json_report.h"
#include "harness/report/junit_report.h"
#include "harness/report/lcov_report.h"
#include "harness/report/markdown_report.h"
#include "harness/report/sarif_report.h"
#include "harness/report/text_report.h"
#include "harness/support/emergency.h"
#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/streams.h"

namespace kfcheck {
namespace {

struct RenderedReport {
  std::string file;
  std::string text;
};

std::optional<EmergencyStep> emergencyReports;

std::string formatForTerminal(const Report& report) {
  const char* refusal = std::getenv("NO_COLOR");
  const bool coloured = isatty(standardOutput()) != 0 && (refusal == nullptr || *refusal == '\0');
  return formatText(report, coloured ? Colour::On : Colour::Off);
}

std::vector<RenderedReport> renderFiles(const Report& report, const ReportFiles& files) {
  std::vector<RenderedReport> rendered;
  const auto add = [&](const std::string& file, const auto& format) {
    if (!file.empty()) {
      rendered.push_back({file, format(report)});
    }
  };
  add(files.json, formatJson);
  add(files.junit, formatJunit);
  add(files.sarif, formatSarif);
  add(files.markdown, formatMarkdown);
  add(files.coverage, formatLcov);
  return rendered;
}

}  // namespace

void deliver(const std::string& file, const std::function<std::string()>& contents) {
  if (!file.empty()) {
    writeFile(file, contents());
  }
}

void printText(const Options& options, const std::function<std::string()>& contents) {
  const int error = options.sendsFileToStandardOutput() ? 0 : writeAll(standardOutput(), contents());
  // The stream was closed, its reader has left as `head` does, or the terminal has hung up.
  const bool nobodyReads = error == EBADF || error == EPIPE || (error == EIO && wasInterrupted());
  if (error != 0 && !nobodyReads) {
    throw InputError("standard output", 0, fmt::format("cannot write: {}", std::strerror(error)));
  }
}

int publish(const Report& report, const Options& options) {
  limitTimeAfterInterrupt({});
  const std::vector<RenderedReport> files = renderFiles(report, options.reports);
  emergencyReports.reset();
  setEmergencyExitStatus(static_cast<int>(report.verdict() == Verdict::Fail ? Verdict::Fail : Verdict::Undecided));
  std::vector<std::string> failures;
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const InputError& error) {
      failures.emplace_back(error.what());
    }
  };
  attempt([&] { printText(options, [&] { return formatForTerminal(report); }); });
  for (const RenderedReport& each : files) {
    attempt([&] { writeFile(each.file, each.text); });
  }
  if (!failures.empty()) {
    throw InputError(fmt::format("{}", fmt::join(failures, "\n")));
  }
  return static_cast<int>(report.verdict());
}

void markInterrupted(Report& report, const std::string& neverRan) {
  report.interrupted = true;
  report.undecided.push_back(neverRan.empty()
                                 ? "A signal interrupted the run before its end."
                                 : fmt::format("A signal interrupted the run. Not finished: {}.", neverRan));
}

void setEmergencyReport(const Report& report, const Options& options) {
  std::vector<RenderedReport> files = renderFiles(report, options.reports);
  for (const RenderedReport& each : files) {
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path(each.file).parent_path(), ignored);
  }
  if (!options.sendsFileToStandardOutput()) {
    files.push_back({std::string(kStandardOutput), formatForTerminal(report)});
  }
  const SignalBlock block;
  setEmergencyExitStatus(static_cast<int>(report.verdict()));
  emergencyReports.emplace([files = std::move(files)] {
    for (const RenderedReport& each : files) {
      writeInPlace(each.file.c_str(), each.text);
    }
  });
}

}  // namespace kfcheck
