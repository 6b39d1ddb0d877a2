#pragma once

#include "cli/options.h"
#include "harness/foreign/open_sources.h"
#include "harness/report/report.h"
#include "harness/support/files.h"

namespace kfcheck {

/// Each returns its exit status, or throws InputError.
int verifyCommand(const Options& options);
int runCommand(const Options& options);
int fuzzCommand(const Options& options);
int minimizeCommand(const Options& options);
int proveCommand(const Options& options);
int exploreCommand(const Options& options);
int checksCommand(const Options& options);

// What the commands share.

/// The model if the options name no header.
std::unique_ptr<Target> openTarget(const TargetOptions& options);
/// With the command, the target and the seed filled in.
Report newReport(const Options& options);
/// The options that name the target, each after a space.
std::string targetArguments(const Options& options);
/// The command that runs a file again on the same target.
std::string replayCommand(const Options& options, const std::string& file);
/// Writes to a file, to standard output for "-", or not at all for no name. Throws InputError.
void deliver(const std::string& file, const std::function<std::string()>& contents);
/// Writes the report in every format that was asked for, and returns the exit status.
int publish(const Report& report, const Options& options);

}  // namespace kfcheck
