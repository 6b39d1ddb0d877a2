#include "harness/reference/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "harness/reference/minifloats.h"
#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }
int exponentOf(double value) { return static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023; }

/// An IEEE binary format of 16 bits.
struct ShortFormat {
  int fraction;
  int bias;

  [[nodiscard]] uint64_t infinity() const { return static_cast<uint64_t>(2 * bias + 1) << fraction; }

  [[nodiscard]] double decode(uint64_t bits) const {
    const uint64_t magnitude = bits & 0x7FFF;
    const int exponent = std::max(1, static_cast<int>(magnitude >> fraction));
    const uint64_t steps = magnitude - (static_cast<uint64_t>(exponent - 1) << fraction);
    double value = static_cast<int32_t>(steps) * powerOfTwo(exponent - bias - fraction);
    if (magnitude >= infinity()) {
      value = magnitude == infinity() ? INFINITY : NAN;
    }
    return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | bits >> 15 << 63);
  }

  // Counts steps of the last place. A carry into the next binade, or into infinity, then needs no special case.
  [[nodiscard]] uint64_t encode(double value) const {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    const int exponent = std::max(1 - bias, exponentOf(value));
    if (exponent > bias) {
      return std::isnan(value) ? infinity() | uint64_t{1} << (fraction - 1) : sign | infinity();
    }
    const auto steps = static_cast<uint32_t>(nearestInteger(std::fabs(value) * powerOfTwo(fraction - exponent)));
    return sign | ((static_cast<uint64_t>(exponent + bias - 1) << fraction) + steps);
  }
};

constexpr ShortFormat kHalf{10, 15};
constexpr ShortFormat kBfloat16{7, 127};

template <class Stored>
Stored at(std::span<const std::byte> tensor, int64_t index) {
  Stored value{};
  std::memcpy(&value, &tensor[static_cast<size_t>(index) * sizeof value], sizeof value);
  return value;
}

template <class Stored>
void put(std::span<std::byte> tensor, int64_t index, Bits bits) {
  const auto value = static_cast<Stored>(bits);
  std::memcpy(&tensor[static_cast<size_t>(index) * sizeof value], &value, sizeof value);
}

// The loops below have no branches, so that they vectorise.
template <class Stored, class Decode>
void decodeAll(std::span<const std::byte> tensor, int64_t first, std::span<float> into, Decode decode) {
  const std::byte* from =
      tensor.subspan(static_cast<size_t>(first) * sizeof(Stored), into.size() * sizeof(Stored)).data();
  vectorised([from, to = into.data(), count = into.size(), decode](auto) KFCHECK_INLINE {
    const std::byte* __restrict source = from;
    float* __restrict target = to;
#pragma clang loop interleave_count(1)
    for (size_t i = 0; i < count; ++i) {
      Stored stored{};
      std::memcpy(&stored, source + i * sizeof stored, sizeof stored);
      target[i] = decode(stored);
    }
  });
}

template <class Stored, class Encode>
void encodeAll(std::span<std::byte> tensor, int64_t first, std::span<const float> values, Encode encode) {
  std::byte* to = tensor.subspan(static_cast<size_t>(first) * sizeof(Stored), values.size() * sizeof(Stored)).data();
  vectorised([to, values, encode](auto) KFCHECK_INLINE {
    std::byte* target = to;
    const float* source = values.data();
    const size_t count = values.size();
#pragma clang loop interleave_count(1)
    for (size_t i = 0; i < count; ++i) {
      const auto stored = static_cast<Stored>(encode(source[i]));
      std::memcpy(target + i * sizeof stored, &stored, sizeof stored);
    }
  });
}

float floatPowerOfTwo(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

float decodeHalf(uint16_t bits) {
  const int magnitude = bits & 0x7FFF;
  const int exponent = std::max(1, magnitude >> 10);
  const float finite = static_cast<float>(magnitude - ((exponent - 1) << 10)) * floatPowerOfTwo(exponent - 25);
  const float value = magnitude < 0x7C00 ? finite : (magnitude == 0x7C00 ? INFINITY : NAN);
  return bits >= 0x8000 ? -value : value;
}

int encodeHalf(float value) {
  const float size = std::min(std::fabs(value), 0x1p16F);
  const int exponent = std::max(1 - kHalf.bias, (std::bit_cast<int>(size) >> 23) - 127);
  const auto steps = static_cast<int>(size * floatPowerOfTwo(kHalf.fraction - exponent) + 0x1p23F - 0x1p23F);
  return (std::bit_cast<int>(value) < 0 ? 0x8000 : 0) | (((exponent + kHalf.bias - 1) << kHalf.fraction) + steps);
}

uint32_t encodeBfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t dropped = bits % 0x10000;
  const uint32_t kept = bits / 0x10000;
  return kept + (dropped + kept % 2 > 0x8000 ? 1 : 0);
}

}  // namespace

Bits loadBits(std::span<const std::byte> tensor, ElementType type, int64_t index) {
  switch (bitsOf(type)) {
    case 4:
      return Bits{uint64_t{at<uint8_t>(tensor, index / 2)} >> (index % 2 == 0 ? 0 : 4) & 0xF};
    case 8:
      return Bits{at<uint8_t>(tensor, index)};
    case 16:
      return Bits{at<uint16_t>(tensor, index)};
    case 32:
      return Bits{at<uint32_t>(tensor, index)};
    default:
      return Bits{at<uint64_t>(tensor, index)};
  }
}

void storeBits(std::span<std::byte> tensor, ElementType type, int64_t index, Bits bits) {
  switch (bitsOf(type)) {
    case 4: {
      const uint64_t old = at<uint8_t>(tensor, index / 2);
      const uint64_t nibble = static_cast<uint64_t>(bits) & 0xF;
      return put<uint8_t>(tensor, index / 2, Bits{index % 2 == 0 ? (old & 0xF0) | nibble : (old & 0xF) | nibble << 4});
    }
    case 8:
      return put<uint8_t>(tensor, index, bits);
    case 16:
      return put<uint16_t>(tensor, index, bits);
    case 32:
      return put<uint32_t>(tensor, index, bits);
    default:
      return put<uint64_t>(tensor, index, bits);
  }
}

double valueOf(ElementType type, Bits bits) {
  const auto raw = static_cast<uint64_t>(bits);
  switch (type) {
    case ElementType::Half:
      return kHalf.decode(raw);
    case ElementType::Bfloat16:
      return kBfloat16.decode(raw);
    case ElementType::Float:
      return std::bit_cast<float>(static_cast<uint32_t>(raw));
    case ElementType::Fp8E4m3:
    case ElementType::Fp8E5m2:
    case ElementType::Hifloat8:
    case ElementType::Fp4E2m1:
    case ElementType::Fp4E1m2:
    case ElementType::Fp8E8m0:
      return decodeMinifloat(dataTypeOf(type), bits);
    case ElementType::Uint8:
    case ElementType::Uint64:
      return static_cast<double>(raw);
    default: {
      const int64_t range = int64_t{1} << bitsOf(type);
      const auto value = static_cast<int64_t>(raw);
      return static_cast<double>(value < range / 2 ? value : value - range);
    }
  }
}

void decodeRun(std::span<const std::byte> tensor, ElementType type, int64_t first, std::span<float> into) {
  const auto convert = [](auto value) { return static_cast<float>(value); };
  switch (type) {
    case ElementType::Half:
      return decodeAll<uint16_t>(tensor, first, into, [](uint16_t bits) { return decodeHalf(bits); });
    case ElementType::Bfloat16:
      return decodeAll<uint16_t>(tensor, first, into,
                                 [](uint32_t bits) { return std::bit_cast<float>(bits * 0x10000); });
    case ElementType::Float:
      return decodeAll<float>(tensor, first, into, convert);
    case ElementType::Int8:
      return decodeAll<int8_t>(tensor, first, into, convert);
    case ElementType::Int32:
      return decodeAll<int32_t>(tensor, first, into, convert);
    default:
      for (float& value : into) {
        value = static_cast<float>(valueOf(type, loadBits(tensor, type, first++)));
      }
  }
}

void encodeRun(std::span<std::byte> tensor, ElementType type, int64_t first, std::span<const float> values) {
  switch (type) {
    case ElementType::Half:
      return encodeAll<uint16_t>(tensor, first, values, [](float value) { return encodeHalf(value); });
    case ElementType::Bfloat16:
      return encodeAll<uint16_t>(tensor, first, values, [](float value) { return encodeBfloat16(value); });
    case ElementType::Float:
      return encodeAll<float>(tensor, first, values, [](float value) { return value; });
    case ElementType::Int32:
      return encodeAll<int32_t>(tensor, first, values, [](float value) { return value; });
    case ElementType::Int8:
    case ElementType::Uint8:
      return encodeAll<uint8_t>(tensor, first, values, [](float value) { return static_cast<int32_t>(value); });
    default:
      for (const float value : values) {
        storeBits(tensor, type, first++, encode(type, value));
      }
  }
}

Bits encode(ElementType type, double value) {
  switch (type) {
    case ElementType::Half:
      return Bits{kHalf.encode(value)};
    case ElementType::Bfloat16:
      return Bits{kBfloat16.encode(value)};
    case ElementType::Float:
      return Bits{std::bit_cast<uint32_t>(static_cast<float>(value))};
    case ElementType::Fp8E4m3:
    case ElementType::Fp8E5m2:
    case ElementType::Hifloat8:
    case ElementType::Fp4E2m1:
    case ElementType::Fp4E1m2:
    case ElementType::Fp8E8m0:
      return encodeMinifloat(dataTypeOf(type), value);
    default: {
      const auto whole = static_cast<uint64_t>(std::fabs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0);
      return Bits{bitsOf(type) == 64 ? whole : whole & ((uint64_t{1} << bitsOf(type)) - 1)};
    }
  }
}

int fractionBits(ElementType type) {
  if (type == ElementType::Float) {
    return 23;
  }
  return type == ElementType::Half ? kHalf.fraction : kBfloat16.fraction;
}

double roundToFraction(double value, int bits, bool tiesAway) {
  if (!std::isfinite(value)) {
    return value;
  }
  const double lastPlace = powerOfTwo(std::max(-126, exponentOf(value)) - bits);
  return (tiesAway ? std::round(value / lastPlace) : std::nearbyint(value / lastPlace)) * lastPlace;
}

}  // namespace kfcheck
