#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// The intrinsics of the cube unit, with its loads and its way out.
std::vector<Decoder> cubeDecoders();

}  // namespace kfcheck::kernel
