#include "model/cube/atomics.h"

#include <cstring>

#include "model/cube/numbers.h"

namespace kfcheck {
namespace {

template <class Bits, float (*Decode)(Bits), Bits (*Encode)(float)>
struct ShortFloat {
  using Stored = Bits;
  static float value(Stored bits) { return Decode(bits); }
  static Stored add(Stored left, Stored right) { return Encode(Decode(left) + Decode(right)); }
};

template <class Number, class Sum>
struct Native {
  using Stored = Number;
  static Number value(Stored number) { return number; }
  static Stored add(Stored left, Stored right) {
    return static_cast<Stored>(static_cast<Sum>(left) + static_cast<Sum>(right));
  }
};

template <class Type, Atomic Operation>
void combine(std::span<std::byte> inMemory, std::span<const std::byte> arriving) {
  using Stored = typename Type::Stored;
  for (size_t at = 0; at < inMemory.size(); at += sizeof(Stored)) {
    Stored old{};
    Stored next{};
    std::memcpy(&old, &inMemory[at], sizeof old);
    std::memcpy(&next, &arriving[at], sizeof next);
    if (Operation == Atomic::Add) {
      next = Type::add(old, next);
    } else if (Operation == Atomic::Max ? Type::value(old) > Type::value(next) : Type::value(old) < Type::value(next)) {
      next = old;
    }
    std::memcpy(&inMemory[at], &next, sizeof next);
  }
}

template <class Type>
Combine combinerFor(Atomic atomic) {
  switch (atomic) {
    case Atomic::Add:
      return combine<Type, Atomic::Add>;
    case Atomic::Max:
      return combine<Type, Atomic::Max>;
    case Atomic::Min:
      return combine<Type, Atomic::Min>;
    default:
      return nullptr;
  }
}

}  // namespace

Combine combinerFor(Atomic atomic, DataType type) {
  switch (type) {
    case DataType::Half:
      return combinerFor<ShortFloat<uint16_t, halfToFloat, floatToHalf>>(atomic);
    case DataType::Bfloat16:
      return combinerFor<ShortFloat<uint16_t, bfloat16ToFloat, floatToBfloat16>>(atomic);
    case DataType::Float:
      return combinerFor<Native<float, float>>(atomic);
    case DataType::Int32:
      return combinerFor<Native<int32_t, uint32_t>>(atomic);
    case DataType::Int16:
      return combinerFor<Native<int16_t, int32_t>>(atomic);
    case DataType::Int8:
      return combinerFor<Native<int8_t, int32_t>>(atomic);
    default:
      return combinerFor<Native<uint8_t, uint32_t>>(atomic);
  }
}

}  // namespace kfcheck
