// Calls that leave a module.
#pragma once

#include <llvm/IR/Module.h>

#include "harness/foreign/rewrite/rewrite.h"

namespace kfcheck {

Author authorOf(const llvm::Function& function, const RewriteSettings& settings);

/// Sends the compiler's checks for undefined behaviour to the runtime, in place of UBSan's own.
void redirectCompilerChecks(llvm::Module& module, const RewriteSettings& settings);

void dropCompilerChecks(llvm::Module& module);

/// Defines the variables that the device's runtime would. They start as zeros.
void defineOutsideVariables(llvm::Module& module);

/// Gives bodies to the functions that would end the process or print, and to those that nothing defines.
void defineOutsideFunctions(llvm::Module& module, const RewriteSettings& settings);

}  // namespace kfcheck
