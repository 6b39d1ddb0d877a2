// Writing a command's reports, whatever has become of its streams.
#pragma once

#include <functional>

#include "cli/options.h"
#include "harness/report/report.h"

namespace kfcheck {

/// Writes to a file, to standard output for "-", or not at all for no name. Throws InputError.
void deliver(const std::string& file, const std::function<std::string()>& contents);
/// Prints the text for people, unless a file goes to standard output or nobody reads that. Throws InputError.
void printText(const Options& options, const std::function<std::string()>& contents);

/// Writes the report in every format that was asked for, and returns the exit status. If one cannot be written, it
/// writes the others and then throws InputError.
int publish(const Report& report, const Options& options);

/// Says in the report that a signal cut the command short. `neverRan` may be empty.
void markInterrupted(Report& report, const std::string& neverRan);
/// The report to write if a signal ends the process before publish().
void setEmergencyReport(const Report& report, const Options& options);

}  // namespace kfcheck
