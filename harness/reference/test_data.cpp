#include "harness/reference/test_data.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "harness/reference/elements.h"

namespace kfcheck {
namespace {

// Hardly any zeros, which would hide the other factor.
constexpr std::array<int, 16> kValues{-7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 1};

template <class Stored>
void fillWithChoices(std::span<std::byte> tensor, const std::array<Bits, kValues.size()>& choices, uint64_t seed) {
  std::array<Stored, 16> group{};
  for (size_t at = 0; at < tensor.size(); at += sizeof group) {
    uint64_t random = scramble(seed + at);
    for (Stored& element : group) {
      element = static_cast<Stored>(choices[random % choices.size()]);
      random /= choices.size();
    }
    std::memcpy(&tensor[at], group.data(), std::min(sizeof group, tensor.size() - at));
  }
}

}  // namespace

uint64_t quantisationWord(ElementType quantisesTo, uint64_t random) {
  // Scales from 1/32 to nearly 1/2 keep most sums of test data inside eight bits.
  const float scale = std::ldexp(static_cast<float>(8 + random % 8), -5 - static_cast<int>(random / 8 % 4));
  const uint64_t offset = (random / 32 % 16 + (quantisesTo == ElementType::Uint8 ? 120 : 504)) % 512;
  const uint64_t signedRange = quantisesTo == ElementType::Uint8 ? 0 : 1;
  return std::bit_cast<uint32_t>(scale) | offset << 37 | signedRange << 46;
}

void fillWithTestData(std::span<std::byte> tensor, ElementType type, ElementType quantisesTo, uint64_t seed) {
  std::array<Bits, kValues.size()> choices{};
  for (size_t i = 0; i < choices.size(); ++i) {
    // Scales are powers of two, and these keep the products whole.
    choices[i] = encode(type, type == ElementType::Fp8E8m0 ? 1 << i % 4 : kValues[i]);
  }
  switch (bitsOf(type)) {
    case 64:
      for (int64_t i = 0; i < std::ssize(tensor) / 8; ++i) {
        storeBits(tensor, type, i, Bits{quantisationWord(quantisesTo, scramble(seed, static_cast<uint64_t>(i)))});
      }
      return;
    case 32:
      return fillWithChoices<uint32_t>(tensor, choices, seed);
    case 16:
      return fillWithChoices<uint16_t>(tensor, choices, seed);
    case 8:
      return fillWithChoices<uint8_t>(tensor, choices, seed);
    default:
      for (size_t at = 0; at < tensor.size(); ++at) {
        tensor[at] = static_cast<std::byte>(scramble(seed + at));
      }
  }
}

}  // namespace kfcheck
