#pragma once

#include <filesystem>

#include "harness/scenario/tensor_contents.h"

namespace kfcheck {

/// Reads a .npy file or one of raw elements. A file of another kind is refused by name, so that its bytes are never
/// taken for elements. Throws InputError.
TensorContents readDataFile(const std::filesystem::path& path);

}  // namespace kfcheck
