// NumPy's .npy format.
#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

bool isNpy(std::string_view bytes);

/// The elements of an array of any shape, in row-major order. Throws InputError.
TensorContents parseNpy(std::string_view bytes, const std::string& file);

/// A flat array. `descr` is NumPy's name for the element type, such as "<f4".
std::string formatNpy(std::string_view descr, int64_t elements, std::span<const std::byte> data);

}  // namespace kfcheck
