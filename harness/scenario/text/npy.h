// NumPy's .npy format.
#pragma once

#include <span>
#include <string_view>

#include "harness/scenario/tensor_contents.h"

namespace kfcheck {

bool isNpy(std::string_view bytes);

/// Of a whole file, whose size it checks. Throws InputError.
ArrayLayout readNpyHeader(std::string_view bytes, const std::string& file);

/// The elements of a small array as a list of values, in row-major order. Throws InputError.
TensorContents parseNpy(std::string_view bytes, const std::string& file);

/// A flat array. `descr` is NumPy's name for the element type, such as "<f4".
std::string formatNpy(std::string_view descr, int64_t elements, std::span<const std::byte> data);

}  // namespace kfcheck
