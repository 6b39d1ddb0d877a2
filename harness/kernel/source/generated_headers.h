// What the vendor's build or its compiler provides to a kernel, and a release's files do not.
#pragma once

#include <span>
#include <string>

#include "harness/foreign/release/release.h"

namespace kfcheck::kernel {

/// Declares the intrinsics that kfcheck has, and every other name that the release calls and
/// does not declare. To execute one of those is "not modelled". `release` may be null.
std::string declareIntrinsics(std::span<const std::string> modelled, const Release* release);

/// kernel_tiling.h, with every struct that the release lists in a file named *tilingdata.h.
std::string declareTilingStructs(const Release& release);

}  // namespace kfcheck::kernel
