#pragma once

#include <llvm/IR/Function.h>

#include "harness/foreign/rewrite/module_map.h"
#include "harness/foreign/rewrite/rewrite.h"

namespace kfcheck {

/// Gives a function its frame, and its calls for loads, stores, loops and, under test, sites and blocks.
void rewriteFunction(llvm::Function& function, Author author, ModuleMap& map);

}  // namespace kfcheck
