// The cube core's number formats. NaNs come out as the host's conversion instructions give them.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace kfcheck {

constexpr float kLargestHalf = 65504.0F;

inline float halfToFloat(uint16_t half) {
  const uint32_t sign = uint32_t{half & 0x8000U} << 16;
  const uint32_t magnitude = uint32_t{half & 0x7FFFU} << 13;
  // Scaling moves the exponent's bias from 15 to 127, and normalises subnormals on the way.
  const uint32_t finite = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
  const uint32_t special = magnitude | (magnitude > 0x0F800000U ? 0x7FC00000U : 0x7F800000U);
  return std::bit_cast<float>(sign | (magnitude >= 0x0F800000U ? special : finite));
}

inline float bfloat16ToFloat(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

/// Drops the low bits of a number, rounding to nearest.
constexpr uint32_t shiftRounding(uint32_t value, uint32_t dropped, bool tiesAway = false) {
  const uint32_t tieGoesUp = tiesAway ? 1 : value >> dropped & 1;
  return (value + (1U << (dropped - 1)) - 1 + tieGoesUp) >> dropped;
}

inline uint16_t floatToHalf(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000U;
  const float magnitude = std::fabs(value);
  uint32_t bits = 0x7E00 | (std::bit_cast<uint32_t>(value) >> 13 & 0x3FF);
  if (magnitude < 0x1p-14F) {
    bits = static_cast<uint32_t>(std::nearbyint(magnitude * 0x1p24F));
  } else if (magnitude < 0x1p16F) {
    bits = shiftRounding(std::bit_cast<uint32_t>(magnitude) - (112U << 23), 13);
  } else if (!std::isnan(magnitude)) {
    bits = 0x7C00;
  }
  return static_cast<uint16_t>(sign | bits);
}

inline uint16_t floatToBfloat16(float value) {
  return std::isnan(value) ? 0x7FC0 : static_cast<uint16_t>(shiftRounding(std::bit_cast<uint32_t>(value), 16));
}

inline float toHf32(float value, uint32_t fractionBits, bool tiesAway) {
  const uint32_t dropped = 23 - fractionBits;
  return std::isnan(value)
             ? value
             : std::bit_cast<float>(shiftRounding(std::bit_cast<uint32_t>(value), dropped, tiesAway) << dropped);
}

}  // namespace kfcheck
