#include <fmt/core.h>

#include <csignal>

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/output_checks.h"
#include "cli/run_kernel.h"
#include "harness/report/escape.h"
#include "harness/sim/arena.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/support/resource_error.h"
#include "harness/support/streams.h"

namespace kfcheck {
namespace {

constexpr int kBadInput = 2;
constexpr int kOwnFault = 3;

/// A message may quote the user's text, and standard error may be full or closed.
int complain(const std::string& message, int status) {
  std::fputs(printable(message, LineBreaks::Keep).c_str(), stderr);
  return status;
}

/// A command that is cut short still leaves its reports, so that none of an earlier run stands in their place.
int runWithReports(CommandHandler command, const Options& options) {
  checkOutputs(options);
  if (command == checksCommand) {
    return command(options);
  }
  if (!options.reports.coverage.empty() && options.target.headers.empty() && options.target.queueHeader.empty() &&
      options.target.serviceHeader.empty() && !(command == runCommand && namesKernels(options))) {
    throw InputError("--coverage counts the lines of the code under test, so it needs --headers too");
  }
  // Here a lack of address space is named once, and not by each worker that meets it.
  Arena::memory();
  Report interrupted = newReport(options);
  markInterrupted(interrupted, "");
  setEmergencyReport(interrupted, options);
  handleInterrupts();
  try {
    return command(options);
  } catch (const Interrupted&) {
    return publish(interrupted, options);
  } catch (const NotModelled& gap) {
    Report report = newReport(options);
    report.undecided.emplace_back(gap.what());
    return publish(report, options);
  }
}

int runProgram(int argc, char** argv) {
  const Invocation invocation = parseCommandLine(argc, argv);
  if (invocation.command != nullptr) {
    return runWithReports(invocation.command, invocation.options);
  }
  printText({}, [&] { return invocation.answer; });
  return complain(invocation.complaint, invocation.complaint.empty() ? 0 : kBadInput);
}

}  // namespace
}  // namespace kfcheck

int main(int argc, char** argv) {
  kfcheck::guardStreams();
  // A parent that ignores this would make the exit status of our children vanish.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    return kfcheck::runProgram(argc, argv);
  } catch (const kfcheck::InputError& error) {
    return kfcheck::complain(fmt::format("kfcheck: {}\n", error.what()), kfcheck::kBadInput);
  } catch (const kfcheck::ResourceError& error) {
    return kfcheck::complain(fmt::format("kfcheck: {}\n", error.what()), kfcheck::kBadInput);
  } catch (const std::bad_alloc&) {
    return kfcheck::complain(fmt::format("kfcheck: {}\n", kfcheck::kOutOfMemory), kfcheck::kBadInput);
  } catch (const std::filesystem::filesystem_error& error) {
    return kfcheck::complain(fmt::format("kfcheck: {}\n", error.what()), kfcheck::kBadInput);
  } catch (const std::exception& error) {
    return kfcheck::complain(fmt::format("kfcheck: internal fault, not a finding: {}\n", error.what()),
                             kfcheck::kOwnFault);
  }
}
