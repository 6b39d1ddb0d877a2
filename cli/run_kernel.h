// `run` and `minimize` for a kernel's own source.
#pragma once

#include "cli/options.h"
#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Whether the command's files are kernels, and not scenarios. Throws InputError if they are of both kinds.
bool namesKernels(const Options& options);

/// Runs the kernel, and returns the Matmul calls in which its error lies. Throws InputError if it has no such error.
Scenario failedCallsOf(const Options& options);

/// Returns the exit status, or throws InputError.
int runKernelCommand(const Options& options);

}  // namespace kfcheck
