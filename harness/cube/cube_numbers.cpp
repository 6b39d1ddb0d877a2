#include "harness/cube/cube_numbers.h"

#include "harness/reference/minifloats.h"

namespace kfcheck {

ElementType storageType(DataType type) {
  if (type <= DataType::Uint64) {
    return static_cast<ElementType>(type);
  }
  const int64_t bits = bitsOf(type);
  return bits <= 8 ? (bits == 4 ? ElementType::Int4 : ElementType::Uint8)
                   : (bits == 16 ? ElementType::Half : ElementType::Int32);
}

double valueOf(DataType type, Bits bits) {
  const auto raw = static_cast<uint64_t>(bits);
  if (type <= DataType::Uint64) {
    return valueOf(storageType(type), bits);
  }
  if (isMinifloat(type)) {
    return decodeMinifloat(type, bits);
  }
  return type == DataType::Int16 ? static_cast<int16_t>(raw) : static_cast<double>(raw);
}

std::optional<Bits> encode(DataType type, double value) {
  if (isFloating(type)) {
    return isMinifloat(type) ? encodeMinifloat(type, value) : encode(storageType(type), value);
  }
  const auto whole = static_cast<uint64_t>(encode(ElementType::Uint64, value));
  const Bits bits{bitsOf(type) == 64 ? whole : whole % (uint64_t{1} << bitsOf(type))};
  return valueOf(type, bits) == value ? std::optional(bits) : std::nullopt;
}

}  // namespace kfcheck
