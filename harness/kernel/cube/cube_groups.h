// The groups of intrinsics that make up cubeDecoders.
#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// Loads of whole fractals, and fills.
std::vector<Decoder> loadDecoders();
std::vector<Decoder> img2colDecoders();
std::vector<Decoder> mmadDecoders();
std::vector<Decoder> fixpipeDecoders();

}  // namespace kfcheck::kernel
