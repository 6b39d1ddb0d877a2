// The reference's own reading of the 8-bit and 4-bit floats. It shares no conversion with the instructions.
#pragma once

#include "harness/reference/elements.h"
#include "model/cube/data_type.h"

namespace kfcheck {

double decodeMinifloat(DataType type, Bits bits);
/// Rounds to the nearest value, and saturates.
Bits encodeMinifloat(DataType type, double value);

}  // namespace kfcheck
