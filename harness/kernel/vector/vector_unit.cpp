#include "harness/kernel/vector/vector_unit.h"

#include <fmt/core.h>

#include <algorithm>

namespace kfcheck::kernel {

bool conversionSaturates(const Issuer& core, DataType result) {
  return !controlBit(core, isFloating(result) ? kKeepsInfinitiesBit : kWrapsConversionsBit);
}

bool arithmeticSaturates(const Issuer& core, DataType result) {
  if (core.chip() == Chip::Ascend2201) {
    return isFloating(result) && conversionSaturates(core, result);
  }
  if (!isFloating(result)) {
    return controlBit(core, kSaturatesIntegersBit);
  }
  return result == DataType::Half && controlBit(core, kGlobalSaturationBit) && conversionSaturates(core, result);
}

simd::VectorMask maskOf(Issuer& core) {
  const VectorUnit& unit = core.unit<VectorUnit>();
  return {unit.maskLow, unit.maskHigh, controlBit(core, kCountingMaskBit)};
}

simd::Scalar scalarOf(const Instruction& instruction, size_t index, DataType type) {
  const Element given = instruction.at(index).type.element;
  const bool isKnown = given != Element::Other && given != Element::Double;
  const bool isGivenFloating = given == Element::Double || (isKnown && isFloating(instruction.type(index)));
  if ((isKnown && instruction.type(index) == type) || (!isGivenFloating && !isFloating(type))) {
    return {type, instruction.word(index)};
  }
  if (!simd::canConvertTo(type)) {
    instruction.refuse(fmt::format("a scalar that must become {}", name(type)));
  }
  const simd::Rounding rounding = isFloating(type) ? simd::Rounding::NearestEven : simd::Rounding::TowardZero;
  return {type, simd::encode(type, instruction.value(index), {rounding})};
}

simd::Scalar distanceOf(const Instruction& instruction, size_t index, DataType lanes) {
  const auto distance = static_cast<int64_t>(std::clamp(instruction.value(index), -64.0, 64.0));
  return {simd::integerOf(simd::laneBits(lanes), true), static_cast<uint64_t>(distance)};
}

void requireDefinedFor(const Instruction& instruction, simd::Operation operation, DataType type) {
  if (!simd::isDefinedFor(operation, type)) {
    instruction.refuse(fmt::format("operands of type {}", name(type)));
  }
}

simd::Operand sourceOf(const Instruction& instruction, size_t pointer, DataType type, StrideFields strides) {
  return {type, instruction.offset(pointer), instruction.field(strides.block, strides.bits) * kBlockBytes,
          instruction.field(strides.repeat, strides.bits) * kBlockBytes};
}

simd::Operand destinationOf(const Instruction& instruction, size_t pointer, DataType type, StrideFields strides) {
  simd::Operand operand = sourceOf(instruction, pointer, type, strides);
  operand.blockStride = std::max(operand.blockStride, kBlockBytes);
  return operand;
}

}  // namespace kfcheck::kernel
