#include "model/matmul/fixpipe.h"

#include <algorithm>
#include <cstring>

#include "model/matmul/numbers.h"

namespace kfcheck {
namespace {

// The fields of a quantisation word.
float scaleOf(uint64_t word) { return std::bit_cast<float>(static_cast<uint32_t>(word) & 0xFFFFE000U); }
int32_t offsetOf(uint64_t word) { return static_cast<int32_t>((word >> 37 & 0x1FF) ^ 0x100) - 0x100; }
bool isSigned(uint64_t word) { return (word >> 46 & 1) != 0; }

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

uint32_t convertOutput(float sum, ElementType to) {
  switch (to) {
    case ElementType::Half:
      return floatToHalf(sum);
    case ElementType::Bfloat16:
      return floatToBfloat16(sum);
    default:
      return std::bit_cast<uint32_t>(sum);
  }
}

uint32_t quantiseOutput(float sum, uint64_t word, ElementType to) {
  const float product = sum * scaleOf(word);
  const float scaled = std::isnan(product) ? 0.0F : product;
  if (!isEightBit(to)) {
    return convertOutput(to == ElementType::Half ? std::clamp(scaled, -kLargestHalf, kLargestHalf) : scaled, to);
  }
  const int32_t shifted = static_cast<int32_t>(std::nearbyint(std::clamp(scaled, -256.0F, 255.0F))) + offsetOf(word);
  return static_cast<uint32_t>(isSigned(word) ? std::clamp(shifted, -128, 127) : std::clamp(shifted, 0, 255));
}

int32_t preShift(int32_t sum, uint64_t word) {
  return (word >> 36 & 1) == 0 ? sum : std::clamp(sum >> ((word >> 32 & 0xF) + 1), -32768, 32767);
}

Combine combinerFor(Atomic atomic, ElementType type) {
  switch (type) {
    case ElementType::Half:
      return combinerFor<ShortFloat<uint16_t, halfToFloat, floatToHalf>>(atomic);
    case ElementType::Bfloat16:
      return combinerFor<ShortFloat<uint16_t, bfloat16ToFloat, floatToBfloat16>>(atomic);
    case ElementType::Float:
      return combinerFor<Native<float, float>>(atomic);
    case ElementType::Int32:
      return combinerFor<Native<int32_t, uint32_t>>(atomic);
    case ElementType::Int8:
      return combinerFor<Native<int8_t, int32_t>>(atomic);
    default:
      return combinerFor<Native<uint8_t, uint32_t>>(atomic);
  }
}

}  // namespace kfcheck
