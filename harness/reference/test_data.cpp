#include "harness/reference/test_data.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "harness/reference/elements.h"
#include "harness/support/input_error.h"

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

bool fits(ElementType type, Number value) {
  if (type == ElementType::Uint64) {
    return value == std::trunc(value) && value >= -0x1p63L && value < 0x1p64L;
  }
  return isFloating(type) || rounded(type, static_cast<double>(value)) == value;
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
    choices[i] = encode(type, kValues[i]);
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

std::vector<std::byte> encodeContents(const Scenario& scenario, const TensorDecl& tensor, ElementType type) {
  const TensorContents& contents = *tensor.contents;
  const auto fail = [&](const std::string& cause) {
    throw InputError(scenario.file, tensor.line, fmt::format("tensor '{}': {}", tensor.name, cause));
  };
  if (contents.values.empty()) {
    if (contents.raw.empty() || contents.raw.size() % bytesOf(type, 1) != 0) {
      fail(fmt::format("{} bytes of data are not a whole, positive number of {} elements", contents.raw.size(),
                       spell(type)));
    }
    const std::span<const std::byte> raw = std::as_bytes(std::span(contents.raw));
    return {raw.begin(), raw.end()};
  }
  std::vector<std::byte> bytes(bytesOf(type, std::ssize(contents.values)));
  const bool arePatterns = type == ElementType::Uint64 || (type == ElementType::Bfloat16 && contents.couldBeBits);
  int64_t index = 0;
  for (const Number value : contents.values) {
    if (!fits(type, value)) {
      fail(fmt::format("element {} is {}, which {} cannot hold", index, static_cast<double>(value), spell(type)));
    }
    const auto pattern = [&] { return Bits{static_cast<uint64_t>(value < 0 ? value + 0x1p64L : value)}; };
    storeBits(bytes, type, index++, arePatterns ? pattern() : encode(type, static_cast<double>(value)));
  }
  return bytes;
}

}  // namespace kfcheck
