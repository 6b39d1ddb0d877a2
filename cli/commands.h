#pragma once

#include "cli/options.h"
#include "cli/publish.h"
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
/// The options that name the target, each after a space. They work from any folder.
std::string targetArguments(const Options& options);
/// The command that runs a file again on the same target, from any folder.
std::string replayCommand(const Options& options, const std::string& file);

}  // namespace kfcheck
