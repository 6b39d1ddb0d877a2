#include "harness/reference/elements.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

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
    double value = static_cast<double>(steps) * powerOfTwo(exponent - bias - fraction);
    if (magnitude >= infinity()) {
      value = magnitude == infinity() ? INFINITY : NAN;
    }
    return bits >> 15 != 0 ? -value : value;
  }

  // Counts steps of the last place. A carry into the next binade, or into infinity, then needs no special case.
  [[nodiscard]] uint64_t encode(double value) const {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    const int exponent = std::max(1 - bias, exponentOf(value));
    if (exponent > bias) {
      return std::isnan(value) ? infinity() | uint64_t{1} << (fraction - 1) : sign | infinity();
    }
    const auto steps = static_cast<uint64_t>(std::lrint(std::fabs(value) * powerOfTwo(fraction - exponent)));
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

const std::vector<float>& halfValues() {
  static const std::vector<float> table = [] {
    std::vector<float> values(size_t{1} << 16);
    for (size_t bits = 0; bits < values.size(); ++bits) {
      values[bits] = static_cast<float>(kHalf.decode(bits));
    }
    return values;
  }();
  return table;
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

void decodeRun(std::span<const std::byte> tensor, ElementType type, int64_t first, int64_t count, double* into,
               int64_t step) {
  const auto decodeWith = [&](auto decode) {
    for (int64_t i = 0; i < count; ++i) {
      into[i * step] = decode(first + i);
    }
  };
  if (type == ElementType::Half) {
    decodeWith([&, &table = halfValues()](int64_t index) { return table[at<uint16_t>(tensor, index)]; });
  } else if (type == ElementType::Float) {
    decodeWith([&](int64_t index) { return at<float>(tensor, index); });
  } else if (type == ElementType::Int8) {
    decodeWith([&](int64_t index) { return at<int8_t>(tensor, index); });
  } else {
    decodeWith([&](int64_t index) { return valueOf(type, loadBits(tensor, type, index)); });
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
