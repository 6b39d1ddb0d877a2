#include "harness/kernel/operator/element_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "harness/support/input_error.h"
#include "harness/support/spelling.h"
#include "model/vector/convert.h"

namespace kfcheck::kernel {
namespace {

constexpr auto kArgumentElements = std::to_array<ArgumentElement>({
    {"half", "half", "DT_FLOAT16", DataType::Half},
    {"bfloat16", "bfloat16_t", "DT_BF16", DataType::Bfloat16},
    {"float", "float", "DT_FLOAT", DataType::Float},
    {"bool", "bool", "DT_BOOL", DataType::Uint8, 0, 1},
    {"int4", "int4b_t", "DT_INT4", DataType::Int4, -8, 7},
    {"int8", "int8_t", "DT_INT8", DataType::Int8, INT8_MIN, INT8_MAX},
    {"uint8", "uint8_t", "DT_UINT8", DataType::Uint8, 0, UINT8_MAX},
    {"int16", "int16_t", "DT_INT16", DataType::Int16, INT16_MIN, INT16_MAX},
    {"uint16", "uint16_t", "DT_UINT16", DataType::Uint16, 0, UINT16_MAX},
    {"int32", "int32_t", "DT_INT32", DataType::Int32, INT32_MIN, INT32_MAX},
    {"uint32", "uint32_t", "DT_UINT32", DataType::Uint32, 0, UINT32_MAX},
    {"int64", "int64_t", "DT_INT64", DataType::Uint64, INT64_MIN, INT64_MAX},
    {"uint64", "uint64_t", "DT_UINT64", DataType::Uint64, 0, UINT64_MAX},
    {"fp8_e4m3fn", "float8_e4m3_t", "DT_FLOAT8_E4M3FN", DataType::Fp8E4m3},
    {"fp8_e5m2", "float8_e5m2_t", "DT_FLOAT8_E5M2", DataType::Fp8E5m2},
    {"fp8_e8m0", "float8_e8m0_t", "DT_FLOAT8_E8M0", DataType::Fp8E8m0},
    {"hifloat8", "hifloat8_t", "DT_HIFLOAT8", DataType::Hifloat8},
    {"fp4x2_e2m1", "float4_e2m1x2_t", "DT_FLOAT4_E2M1", DataType::Fp4E2m1},
    {"fp4x2_e1m2", "float4_e1m2x2_t", "DT_FLOAT4_E1M2", DataType::Fp4E1m2},
});

uint64_t bitsOfValue(const ArgumentElement& element, Number value, int64_t index) {
  if (!simd::canConvertTo(element.type)) {
    throw InputError(fmt::format("kfcheck does not round to {}; give the elements' bits in a file", element.name));
  }
  const bool fits =
      isFloating(element.type) || (value == std::trunc(value) && value >= element.lowest && value <= element.highest);
  if (!fits) {
    throw InputError(fmt::format("element {} is {}, which is no {}", index, static_cast<double>(value), element.name));
  }
  return simd::encode(element.type, value);
}

template <class BitsAt>
std::string packedElements(DataType type, int64_t count, BitsAt bitsAt) {
  std::string bytes(static_cast<size_t>(byteCount(type, count)), '\0');
  const size_t width = simd::laneBits(type);
  for (int64_t index = 0; index < count; ++index) {
    const uint64_t bits = bitsAt(index);
    const size_t first = static_cast<size_t>(index) * width;
    if (width == 4) {
      bytes[first / 8] = static_cast<char>(static_cast<uint8_t>(bytes[first / 8]) | (bits & 0xF) << first % 8);
    } else {
      std::memcpy(&bytes[first / 8], &bits, width / 8);
    }
  }
  return bytes;
}

/// NumPy lacks some types, whose elements people save as opaque bytes or as unsigned integers.
bool holdsBits(const ArgumentElement& element, const ArrayLayout& array) {
  const bool isAsWide = static_cast<int64_t>(array.elementBytes) == byteCount(element.type, 1);
  if (array.kind == ArrayLayout::Kind::Opaque && !isAsWide) {
    throw InputError(fmt::format("its elements have {} bytes, unlike those of {}", array.elementBytes, element.name));
  }
  const bool isLackedByNumpy = element.type == DataType::Bfloat16 || isMinifloat(element.type);
  return array.kind == ArrayLayout::Kind::Opaque ||
         (array.kind == ArrayLayout::Kind::Unsigned && isLackedByNumpy && isAsWide);
}

}  // namespace

const ArgumentElement* findElement(std::string_view name) {
  if (equalIgnoringCase(name, "float16") || equalIgnoringCase(name, "float32")) {
    name = name.ends_with("16") ? "half" : "float";
  }
  const auto* found = std::find_if(kArgumentElements.begin(), kArgumentElements.end(), [&](const auto& element) {
    return equalIgnoringCase(name, element.name) || name == element.cppName || name == element.macroName;
  });
  return found != kArgumentElements.end() ? found : nullptr;
}

std::vector<std::string_view> elementNames() {
  std::vector<std::string_view> names;
  names.reserve(kArgumentElements.size());
  for (const ArgumentElement& element : kArgumentElements) {
    names.push_back(element.name);
  }
  return names;
}

std::string bytesOfValues(const ArgumentElement& element, const TensorContents& contents) {
  if (contents.isRaw()) {
    return contents.bytes;
  }
  const bool isBits = contents.array && holdsBits(element, *contents.array);
  return packedElements(element.type, contents.count(bitsOf(element.type)), [&](int64_t index) {
    return isBits ? static_cast<uint64_t>(contents.at(index)) : bitsOfValue(element, contents.at(index), index);
  });
}

std::string seededBytes(const ArgumentElement& element, int64_t count, uint64_t seed) {
  constexpr int kSteps = 256;
  std::array<uint64_t, kSteps> choices{};
  for (int step = 0; step < kSteps; ++step) {
    const Number fraction = (2 * step + 1 - kSteps) / Number{kSteps};
    const Number whole = std::clamp(std::round(4 * fraction), element.lowest, element.highest);
    choices[static_cast<size_t>(step)] = bitsOfValue(element, isFloating(element.type) ? fraction : whole, 0);
  }
  std::mt19937_64 random(seed);
  return packedElements(element.type, count, [&](int64_t) { return choices[random() % kSteps]; });
}

}  // namespace kfcheck::kernel
