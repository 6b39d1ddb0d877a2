// Conversions between the types of lanes.
#pragma once

#include "model/vector/lanes.h"

namespace kfcheck::simd {

/// In the order in which chip 3510 numbers them.
enum class Rounding : uint8_t { NearestEven, NearestAway, Down, Up, TowardZero, Odd };

struct Conversion {
  Rounding rounding = Rounding::NearestEven;
  /// A value that does not fit becomes the nearest that does, and NaN becomes 0. Otherwise an integer keeps its low
  /// bits and a float becomes infinite. Results of type float never saturate.
  bool saturates = false;
  /// A floating-point result is rounded to a whole number.
  bool toWhole = false;
};

using Floats = std::array<float, kVectorBytes>;

/// The first lanes of a floating-point type.
void toFloats(const Lanes& source, size_t count, Floats& values);
/// Rounds to nearest. Every lane is defined.
Lanes fromFloats(DataType type, const Floats& values, size_t count, bool saturates);

/// The bits of the number of that type which stands for the value.
uint64_t encode(DataType type, long double value, Conversion conversion = {});
/// It is exact for every type.
long double valueAt(const Lanes& source, size_t lane);

/// All types but hifloat8 and the scales of MX.
bool canConvertTo(DataType type);
Lanes convert(const Lanes& source, DataType type, size_t count, Conversion conversion);

}  // namespace kfcheck::simd
