// What the vendor's build would generate round an operator's kernel, and a `main` that launches it.
#pragma once

#include "harness/kernel/operator/operator_file.h"
#include "harness/kernel/source/kernel_build.h"

namespace kfcheck::kernel {

/// The arguments that make up each parameter of the entry.
std::vector<std::span<const OperatorArgument>> parametersOf(const OperatorDescription& description);

/// `given` has the release, and the macros and folders of the command line, which take precedence.
KernelSource operatorSource(const OperatorDescription& description, KernelSource given);

}  // namespace kfcheck::kernel
