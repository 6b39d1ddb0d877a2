#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// The intrinsics of the vector pipe.
std::vector<Decoder> vectorDecoders();

}  // namespace kfcheck::kernel
