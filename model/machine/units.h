// Addresses, ranges and the cores of one block.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kfcheck {

constexpr uint64_t kKiB = 1024;
constexpr uint64_t kCacheLineBytes = 64;
constexpr uint64_t kCopyBlockBytes = 32;
/// The side of a fractal, in rows.
constexpr int64_t kFractalSide = 16;

template <class Integer>
constexpr Integer ceilDiv(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer roundUp(Integer value, Integer multiple) {
  return ceilDiv(value, multiple) * multiple;
}

/// The position of an enumerator in a table that lists its enum in order.
template <class Enum>
constexpr size_t ordinal(Enum value) {
  return static_cast<size_t>(value);
}

/// A byte of the simulated machine. The value is what a kernel would hold in a pointer.
struct Address {
  uint64_t value = 0;

  constexpr auto operator<=>(const Address&) const = default;
  constexpr Address operator+(uint64_t bytes) const { return {value + bytes}; }
  constexpr uint64_t operator-(Address origin) const { return value - origin.value; }
  [[nodiscard]] constexpr Address line() const { return {value - value % kCacheLineBytes}; }
  [[nodiscard]] constexpr bool alignedTo(uint64_t bytes) const { return value % bytes == 0; }
};

struct Range {
  Address begin;
  uint64_t bytes = 0;

  constexpr bool operator==(const Range&) const = default;
  [[nodiscard]] constexpr Address end() const { return begin + bytes; }
  [[nodiscard]] constexpr bool contains(Address address) const { return address - begin < bytes; }
  [[nodiscard]] constexpr bool contains(Range inner) const {
    return inner.bytes <= bytes && inner.begin - begin <= bytes - inner.bytes;
  }
  [[nodiscard]] constexpr bool overlaps(Range other) const {
    return bytes != 0 && other.bytes != 0 && (contains(other.begin) || other.contains(begin));
  }
};

/// A vector core's ordinal is its sub-block index.
enum class CoreId : uint8_t { Aiv0, Aiv1, Aic };
constexpr size_t kCoreCount = 3;
constexpr size_t kMaxVectorCores = 2;
constexpr std::array<CoreId, kCoreCount> kCores{CoreId::Aiv0, CoreId::Aiv1, CoreId::Aic};
constexpr std::array<CoreId, kMaxVectorCores> kVectorCores{CoreId::Aiv0, CoreId::Aiv1};

constexpr CoreId sibling(CoreId vectorCore) { return vectorCore == CoreId::Aiv0 ? CoreId::Aiv1 : CoreId::Aiv0; }

constexpr std::string_view name(CoreId core) {
  constexpr std::array<std::string_view, kCoreCount> kNames{"aiv0", "aiv1", "aic"};
  return kNames[ordinal(core)];
}

/// An instruction of the code under test, or none. The model carries it along for reports and never looks inside.
enum class CodeSite : uint64_t { None = 0 };

/// Scrambles a number. Garbage, test data and schedules all derive from seeds through it.
constexpr uint64_t scramble(uint64_t value) {
  value += 0x9E3779B97F4A7C15;
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

constexpr uint64_t scramble(uint64_t seed, uint64_t salt) { return scramble(scramble(seed) ^ salt); }

}  // namespace kfcheck
