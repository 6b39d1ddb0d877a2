#pragma once

#include <span>

#include "harness/foreign/release/release.h"

namespace kfcheck::kernel {

/// The source files of a release's host tiling library that these texts need, from its root. An installed toolkit has
/// the library only as a binary, and so none.
std::vector<std::filesystem::path> tilingSourcesFor(const Release& release, std::span<const std::string> texts);

}  // namespace kfcheck::kernel
