#pragma once

#include <llvm/IR/Module.h>

namespace kfcheck {

/// Makes some functions of the basic API call those of harness/kernel/device/probes.h, since no intrinsic shows what
/// they mean: which bytes of UB are one buffer, and which copies are a handshake between cores.
void addApiProbes(llvm::Module& module);

}  // namespace kfcheck
