// What the decoders of the vector pipe share.
#pragma once

#include <utility>
#include <vector>

#include "harness/kernel/instruction/issuer.h"
#include "model/vector/elementwise.h"

namespace kfcheck::kernel {

/// The registers of one core's vector unit.
struct VectorUnit : UnitState {
  // The scalar unit sets these, and an instruction takes them along when it is issued.
  uint64_t maskLow = ~uint64_t{0};
  uint64_t maskHigh = ~uint64_t{0};
  uint64_t dequantisation = 0;

  // Instructions use these when they take place.
  simd::Lanes comparison;
  /// Eight for each of the registers VA0 to VA7.
  std::array<int64_t, 64> blockAddresses{};
  uint64_t sum = 0;
  uint64_t extreme = 0;
  uint64_t keptCount = 0;
  uint64_t mergedCounts = 0;
  /// The bytes that register code has squeezed together so far, and those that it has still to store.
  uint64_t squeezedBytes = 0;
  uint64_t unstoredBytes = 0;
};

// Bits of the control register.
constexpr int kKeepsInfinitiesBit = 48;
constexpr int kSaturatesIntegersBit = 53;
constexpr int kCountingMaskBit = 56;
constexpr int kWrapsConversionsBit = 59;
/// On chip 3510. Without it, each instruction says whether it saturates.
constexpr int kGlobalSaturationBit = 60;

inline bool controlBit(const Issuer& core, int bit) { return bitField(core.control, bit, 1) != 0; }
/// What the control register says of a conversion to this type.
bool conversionSaturates(const Issuer& core, DataType result);
bool arithmeticSaturates(const Issuer& core, DataType result);
simd::VectorMask maskOf(Issuer& core);

/// An argument as a number of this type, as the intrinsic's parameter would have converted it.
simd::Scalar scalarOf(const Instruction& instruction, size_t index, DataType type);
/// A shift's distance, in a signed type as wide as the lanes.
simd::Scalar distanceOf(const Instruction& instruction, size_t index, DataType lanes);
void requireDefinedFor(const Instruction& instruction, simd::Operation operation, DataType type);

/// The arguments that hold an operand's strides, which count blocks, and how many bits each has.
struct StrideFields {
  size_t block;
  size_t repeat;
  int bits;
};
simd::Operand sourceOf(const Instruction& instruction, size_t pointer, DataType type, StrideFields strides);
/// A destination takes a block stride of 0 for 1.
simd::Operand destinationOf(const Instruction& instruction, size_t pointer, DataType type, StrideFields strides);

/// An array of addresses in UB, which is among the kernel's own variables.
template <size_t Count>
std::array<int64_t, Count> arrayOf(const Instruction& instruction, size_t index) {
  std::array<int64_t, Count> addresses{};
  const Argument& argument = instruction.at(index);
  const bool isPointer = argument.type.kind == ArgumentType::Kind::Pointer;
  if (isPointer ? argument.bits >> 32 == 0 : argument.type.bytes < sizeof addresses) {
    instruction.refuse("a list of addresses that is not a local array");
  }
  std::memcpy(addresses.data(), isPointer ? reinterpret_cast<std::byte*>(argument.bits) : argument.place,
              sizeof addresses);
  // A list may have entries that are never used, and so were never set.
  for (int64_t& address : addresses) {
    address = static_cast<uint32_t>(address);
  }
  return addresses;
}

/// Queues `work(state)` on the vector pipe.
template <class Body>
void issueToVectorPipe(Issuer& core, Body work) {
  core.issue(CorePipe::Vector, [work = std::move(work)](Datapath& path) { work(path.state()); });
}

/// A decoder of an intrinsic with no result.
template <class Decode>
Decoder withoutResult(std::string name, Decode decode) {
  return {std::move(name), [decode](Issuer& core, const Instruction& instruction) -> uint64_t {
            decode(core, instruction);
            return 0;
          }};
}

/// Where the destination's old value stands among the operation's sources.
enum class Accumulator : uint8_t { None, Factor, Addend };
constexpr int positionOf(Accumulator accumulator) { return accumulator == Accumulator::Factor ? 1 : 2; }

struct NamedComparison {
  const char* suffix;
  simd::Comparison comparison;
};
constexpr std::array<NamedComparison, 6> kComparisons{{{"_eq", simd::Comparison::Equal},
                                                       {"_ne", simd::Comparison::NotEqual},
                                                       {"_lt", simd::Comparison::Less},
                                                       {"_le", simd::Comparison::LessOrEqual},
                                                       {"_gt", simd::Comparison::Greater},
                                                       {"_ge", simd::Comparison::GreaterOrEqual}}};

}  // namespace kfcheck::kernel
