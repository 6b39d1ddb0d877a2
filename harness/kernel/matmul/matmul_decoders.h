#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// The intrinsics of the record of Matmul calls.
std::vector<Decoder> matmulDecoders();

}  // namespace kfcheck::kernel
