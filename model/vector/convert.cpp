#include "model/vector/convert.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/cube/conversions.h"
#include "model/cube/numbers.h"

namespace kfcheck::simd {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold every 64-bit integer");

struct FloatFormat {
  DataType type;
  int fractionBits;
  /// Of the smallest normal number.
  int lowestExponent;
  float largest;
  /// What a value beyond the largest becomes, unless it saturates.
  float overflow;
};

constexpr std::array<FloatFormat, 7> kFloatFormats{{{DataType::Float, 23, -126, 0x1.FFFFFEp127F, INFINITY},
                                                    {DataType::Half, 10, -14, kLargestHalf, INFINITY},
                                                    {DataType::Bfloat16, 7, -126, 0x1.FEp127F, INFINITY},
                                                    {DataType::Fp8E5m2, 2, -14, 57344, INFINITY},
                                                    {DataType::Fp8E4m3, 3, -6, 448, NAN},
                                                    {DataType::Fp4E2m1, 1, 0, 6, 6},
                                                    {DataType::Fp4E1m2, 2, 0, 1.75F, 1.75F}}};

const FloatFormat* formatOf(DataType type) {
  const auto* found = std::find_if(kFloatFormats.begin(), kFloatFormats.end(),
                                   [&](const FloatFormat& format) { return format.type == type; });
  return found != kFloatFormats.end() ? found : nullptr;
}

long double roundToWhole(long double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven:
      return std::rint(value);
    case Rounding::NearestAway:
      return std::round(value);
    case Rounding::Down:
      return std::floor(value);
    case Rounding::Up:
      return std::ceil(value);
    case Rounding::TowardZero:
      return std::trunc(value);
    case Rounding::Odd:
      break;
  }
  const long double below = std::floor(value);
  return below == value || std::fmod(below, 2) != 0 ? below : below + 1;
}

bool overflowsToInfinity(long double value, Rounding rounding) {
  return std::isinf(value) || rounding == Rounding::NearestEven || rounding == Rounding::NearestAway ||
         rounding == (value < 0 ? Rounding::Down : Rounding::Up);
}

float roundToFormat(long double value, const FloatFormat& format, Conversion conversion) {
  const bool saturates = conversion.saturates && format.type != DataType::Float;
  if (std::isnan(value)) {
    return saturates || isFp4(format.type) ? 0 : NAN;
  }
  long double rounded = conversion.toWhole ? roundToWhole(value, conversion.rounding) : value;
  if (std::isfinite(rounded) && rounded != 0) {
    const int lastPlace = std::max(std::ilogb(rounded), format.lowestExponent) - format.fractionBits;
    rounded = std::ldexp(roundToWhole(std::ldexp(rounded, -lastPlace), conversion.rounding), lastPlace);
  }
  if (std::fabs(rounded) <= format.largest) {
    return static_cast<float>(rounded);
  }
  const float magnitude =
      !saturates && overflowsToInfinity(value, conversion.rounding) ? format.overflow : format.largest;
  return value < 0 ? -magnitude : magnitude;
}

/// The type has this very value.
uint64_t bitsOfFloat(DataType type, float value) {
  if (type == DataType::Float) {
    return std::bit_cast<uint32_t>(value);
  }
  if (laneBits(type) == 16) {
    return type == DataType::Half ? floatToHalf(value) : floatToBfloat16(value);
  }
  // The codes of the small formats ascend with their magnitudes, and the last is NaN where there is one.
  const uint8_t sign = isFp4(type) ? 0x8 : 0x80;
  uint8_t code = 0;
  while (code < sign - 1 && minifloatValue(type, code) != std::fabs(value)) {
    ++code;
  }
  return std::signbit(value) ? code | sign : code;
}

uint64_t encodeInteger(DataType type, long double value, Conversion conversion) {
  if (std::isnan(value)) {
    return 0;
  }
  const uint64_t ones = ~uint64_t{0} >> (64 - laneBits(type));
  const auto highest = static_cast<long double>(isUnsigned(type) ? ones : ones / 2);
  long double whole = roundToWhole(value, conversion.rounding);
  if (conversion.saturates || std::isinf(whole)) {
    whole = std::clamp(whole, isUnsigned(type) ? 0 : -highest - 1, highest);
  } else {
    whole = std::fmod(whole, 0x1p64L);
  }
  const auto magnitude = static_cast<uint64_t>(std::fabs(whole));
  return (whole < 0 ? 0 - magnitude : magnitude) & ones;
}

bool isWideFloat(DataType type) { return isFloating(type) && !isMinifloat(type); }

}  // namespace

void toFloats(const Lanes& source, size_t count, Floats& values) {
  if (source.type == DataType::Float) {
    std::memcpy(values.data(), source.bytes.data(), kVectorBytes);
  } else if (isWideFloat(source.type)) {
    const int64_t perBlock = elementsPerBlock(source.type);
    decodeBlocks(source.type, source.bytes.data(), ceilDiv(static_cast<int64_t>(count), perBlock), values.data(),
                 perBlock);
  } else {
    for (size_t lane = 0; lane < count; ++lane) {
      values[lane] = isFloating(source.type) ? minifloatValue(source.type, static_cast<uint8_t>(source.bitsAt(lane)))
                                             : static_cast<float>(source.integerAt(lane));
    }
  }
}

Lanes fromFloats(DataType type, const Floats& values, size_t count, bool saturates) {
  Lanes result{type};
  if (type == DataType::Float) {
    std::memcpy(result.bytes.data(), values.data(), count * sizeof(float));
  } else if (isWideFloat(type) && !saturates) {
    narrowFloats(type, values.data(), static_cast<int64_t>(count), result.bytes.data());
  } else {
    for (size_t lane = 0; lane < count; ++lane) {
      result.setBits(lane, encode(type, values[lane], {.saturates = saturates}));
    }
  }
  return result;
}

uint64_t encode(DataType type, long double value, Conversion conversion) {
  return isFloating(type) ? bitsOfFloat(type, roundToFormat(value, *formatOf(type), conversion))
                          : encodeInteger(type, value, conversion);
}

long double valueAt(const Lanes& source, size_t lane) {
  const uint64_t bits = source.bitsAt(lane);
  if (source.type == DataType::Float) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  }
  if (isWideFloat(source.type)) {
    const auto stored = static_cast<uint16_t>(bits);
    return source.type == DataType::Half ? halfToFloat(stored) : bfloat16ToFloat(stored);
  }
  return isFloating(source.type) ? minifloatValue(source.type, static_cast<uint8_t>(bits))
                                 : static_cast<long double>(source.integerAt(lane));
}

bool canConvertTo(DataType type) { return !isFloating(type) || formatOf(type) != nullptr; }

Lanes convert(const Lanes& source, DataType type, size_t count, Conversion conversion) {
  // The common conversions go through floats, where that rounds no more than once.
  const bool floatsAreExact = isFloating(source.type) || laneBits(source.type) <= 16;
  const bool roundsToNearest = conversion.rounding == Rounding::NearestEven;
  const bool roundsOnce =
      type == DataType::Float ? floatsAreExact || roundsToNearest : floatsAreExact && roundsToNearest;
  Lanes result{type};
  if (isWideFloat(type) && roundsOnce && !conversion.toWhole) {
    Floats values;
    toFloats(source, count, values);
    result = fromFloats(type, values, count, conversion.saturates);
  } else {
    for (size_t lane = 0; lane < count; ++lane) {
      result.setBits(lane, encode(type, valueAt(source, lane), conversion));
    }
  }
  result.dependOn(source, count);
  return result;
}

}  // namespace kfcheck::simd
