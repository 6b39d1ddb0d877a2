#pragma once

#include "harness/kernel/host/kernel_settings.h"
#include "harness/kernel/source/kernel_build.h"
#include "harness/report/report.h"
#include "harness/report/timeline.h"

namespace kfcheck::kernel {

/// Whether a file's name says that it is a kernel's source.
bool isKernelSource(const std::filesystem::path& file);

/// Builds a kernel's source, runs its `main` in a child process, and adds all that it shows to the report. Returns the
/// timeline, if the settings ask for one. Throws InputError, NotModelled and Interrupted.
Timeline runKernel(const KernelSource& source, const KernelSettings& settings, Report& report);

}  // namespace kfcheck::kernel
