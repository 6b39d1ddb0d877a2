#include "harness/kernel/host/numbers.h"

#include <cmath>
#include <cstring>

#include "model/cube/numbers.h"

namespace kfcheck::kernel {
namespace {

template <class Number>
Number elementOf(std::span<const std::byte> bytes, size_t index) {
  Number number{};
  std::memcpy(&number, &bytes[index * sizeof number], std::min(sizeof number, bytes.size() - index * sizeof number));
  return number;
}

}  // namespace

DataType comparableType(DataType type) { return isMinifloat(type) || type == DataType::Int4 ? DataType::Uint8 : type; }

double numberAt(std::span<const std::byte> bytes, DataType type, size_t index) {
  switch (type) {
    case DataType::Half:
      return halfToFloat(elementOf<uint16_t>(bytes, index));
    case DataType::Bfloat16:
      return bfloat16ToFloat(elementOf<uint16_t>(bytes, index));
    case DataType::Float:
      return elementOf<float>(bytes, index);
    case DataType::Int8:
      return elementOf<int8_t>(bytes, index);
    case DataType::Int16:
      return elementOf<int16_t>(bytes, index);
    case DataType::Uint16:
      return elementOf<uint16_t>(bytes, index);
    case DataType::Int32:
      return elementOf<int32_t>(bytes, index);
    case DataType::Uint32:
      return elementOf<uint32_t>(bytes, index);
    case DataType::Uint64:
      return static_cast<double>(elementOf<int64_t>(bytes, index));
    default:
      return elementOf<uint8_t>(bytes, index);
  }
}

double typicalMagnitude(std::span<const std::byte> bytes, DataType type) {
  double squares = 0;
  double count = 0;
  for (size_t index = 0; index < bytes.size() / static_cast<size_t>(byteCount(type, 1)); ++index) {
    if (const double number = numberAt(bytes, type, index); std::isfinite(number)) {
      squares += number * number;
      ++count;
    }
  }
  return count == 0 ? 0 : std::sqrt(squares / count);
}

double usualTolerance(DataType type) {
  switch (type) {
    case DataType::Float:
      return 1e-4;
    case DataType::Half:
      return 1e-3;
    case DataType::Bfloat16:
      return 8e-3;
    default:
      return 0;
  }
}

bool isClose(double actual, double expected, double typical, double tolerance) {
  if (!std::isfinite(actual) || !std::isfinite(expected)) {
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  }
  return std::abs(actual - expected) <= tolerance * (std::abs(expected) + typical);
}

}  // namespace kfcheck::kernel
