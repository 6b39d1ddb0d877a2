#pragma once

#include <llvm/IR/Function.h>

namespace kfcheck {

/// Makes each `__ssbuf__` pointer of a function either null or kSsbufBase plus its offset.
///
/// The SSBuffer starts at address 0, and a compiler for the host cannot tell `(__ssbuf__ T*)0` from `nullptr`. So such
/// a pointer is null until it is used: an access through it goes to byte 0, and the address of one of its members or
/// elements is never null. A cast to an integer gives the offset, as on the device.
void placeSsbufPointers(llvm::Function& function);

}  // namespace kfcheck
