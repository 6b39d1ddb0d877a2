#include "harness/scenario/tensor_contents.h"

#include <bit>
#include <cmath>

namespace kfcheck {
namespace {

Number halfValue(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? INFINITY : NAN;
  }
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

/// Where the element with this row-major index lies in a column-major array.
int64_t columnMajorIndex(int64_t index, const std::vector<int64_t>& shape) {
  int64_t result = 0;
  for (size_t axis = shape.size(); axis-- > 0;) {
    result = result * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return result;
}

}  // namespace

int64_t TensorContents::count(int64_t rawBits) const {
  if (array) {
    return array->elements;
  }
  return isRaw() ? 8 * std::ssize(bytes) / rawBits : std::ssize(values);
}

Number TensorContents::at(int64_t index) const {
  if (!array) {
    return values[static_cast<size_t>(index)];
  }
  const size_t size = array->elementBytes;
  const auto place = static_cast<size_t>(array->columnMajor ? columnMajorIndex(index, array->shape) : index);
  const char* element = &bytes[array->dataOffset + place * size];
  uint64_t bits = 0;
  for (size_t i = 0; i < size; ++i) {
    bits = bits << 8 | static_cast<unsigned char>(element[array->bigEndian ? i : size - 1 - i]);
  }
  if (array->kind == ArrayLayout::Kind::Signed) {
    const size_t unused = (64 - 8 * size) % 64;
    return static_cast<Number>(static_cast<int64_t>(bits << unused) >> unused);
  }
  if (array->kind != ArrayLayout::Kind::Float) {
    return static_cast<Number>(bits);
  }
  if (size == 2) {
    return halfValue(bits);
  }
  return size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits)) : std::bit_cast<double>(bits);
}

}  // namespace kfcheck
