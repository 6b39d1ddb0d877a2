// A kernel's source has host code and device code in one file. These take the two apart, after it is compiled.
//
// The result exports `kfcheck_describe`, which is text with a record on each line. Records after the first of a kernel
// hold for that kernel:
//
//     kernel NAME        a __global__ function. The device part has an entry for it, named with kEntryPrefix.
//     task WORD          where it runs, as the source says it
//     workspace OFFSET   where its __kfc_workspace__ argument lies among the packed arguments
//     executes NAME      an intrinsic that it can reach
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <string>

namespace kfcheck {

/// Leaves in the module only its kernels, an entry for each, and what those reach. Returns the records.
std::string keepDeviceCode(llvm::Module& module);
/// Leaves only `main` and what it reaches. A kernel's body packs its arguments, and hands them to kfcheck.
void keepHostCode(llvm::Module& module);
void exportDescription(llvm::Module& module, const std::string& records);

}  // namespace kfcheck
