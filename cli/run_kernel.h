// `run` for a kernel's own source.
#pragma once

#include "cli/options.h"

namespace kfcheck {

/// Whether the command's files are kernels, and not scenarios. Throws InputError if they are of both kinds.
bool namesKernels(const Options& options);

/// Returns the exit status, or throws InputError.
int runKernelCommand(const Options& options);

}  // namespace kfcheck
