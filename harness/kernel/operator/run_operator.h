#pragma once

#include "harness/kernel/host/run_kernel.h"
#include "harness/kernel/operator/operator_file.h"

namespace kfcheck::kernel {

/// Runs it as runKernel does a source with a `main`. The output of a golden file in the settings is an argument's name.
Timeline runOperator(OperatorDescription description, const KernelSource& given, KernelSettings settings,
                     Report& report);

}  // namespace kfcheck::kernel
