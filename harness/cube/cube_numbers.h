// The reference's own reading of the cube's element types. It shares no conversion with the instructions.
#pragma once

#include <optional>

#include "harness/reference/elements.h"
#include "model/cube/data_type.h"

namespace kfcheck {

/// The type itself or one as wide. It serves to load and store bits.
ElementType storageType(DataType type);

double valueOf(DataType type, Bits bits);
/// Floats round to the nearest value. Nothing if an integer type cannot hold the number.
std::optional<Bits> encode(DataType type, double value);

}  // namespace kfcheck
