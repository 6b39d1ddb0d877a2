// The groups of intrinsics that make up copyDecoders.
#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// Copies whose lengths count blocks.
std::vector<Decoder> blockCopyDecoders();
/// Copies to and from global memory whose lengths count bytes.
std::vector<Decoder> paddedCopyDecoders();
/// Copies from global memory that rearrange a matrix or a tensor.
std::vector<Decoder> layoutCopyDecoders();

}  // namespace kfcheck::kernel
