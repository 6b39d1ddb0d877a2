#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// The intrinsics of the copies between global memory, UB and L1.
std::vector<Decoder> copyDecoders();

}  // namespace kfcheck::kernel
