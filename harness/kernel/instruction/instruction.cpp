#include "harness/kernel/instruction/instruction.h"

#include <fmt/core.h>

#include <bit>

#include "harness/support/not_modelled.h"
#include "model/cube/numbers.h"

namespace kfcheck::kernel {

const Argument& Instruction::at(size_t index) const {
  if (index >= arguments.size()) {
    refuse(fmt::format("{} arguments", arguments.size()));
  }
  return arguments[index];
}

int64_t Instruction::field(size_t index, int bits) const {
  if (const ArgumentType& given = at(index).type;
      given.kind == ArgumentType::Kind::Object && given.tag == ArgumentType::Tag::None) {
    refuse(fmt::format("an object in place of the number that is argument {}", index + 1));
  }
  return bitField(word(index), 0, bits);
}

double Instruction::value(size_t index) const {
  const uint64_t bits = word(index);
  switch (at(index).type.element) {
    case Element::Half:
      return halfToFloat(static_cast<uint16_t>(bits));
    case Element::Bfloat16:
      return bfloat16ToFloat(static_cast<uint16_t>(bits));
    case Element::Float:
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case Element::Double:
      return std::bit_cast<double>(bits);
    case Element::Uint64:
      return static_cast<double>(bits);
    default:
      return static_cast<double>(static_cast<int64_t>(bits));
  }
}

DataType Instruction::type(size_t index) const {
  switch (at(index).type.element) {
    case Element::Int8:
      return DataType::Int8;
    case Element::Uint8:
      return DataType::Uint8;
    case Element::Int16:
      return DataType::Int16;
    case Element::Uint16:
      return DataType::Uint16;
    case Element::Int32:
      return DataType::Int32;
    case Element::Uint32:
      return DataType::Uint32;
    case Element::Half:
      return DataType::Half;
    case Element::Bfloat16:
      return DataType::Bfloat16;
    case Element::Float:
      return DataType::Float;
    case Element::Int4:
      return DataType::Int4;
    case Element::Fp8E4m3:
      return DataType::Fp8E4m3;
    case Element::Fp8E5m2:
      return DataType::Fp8E5m2;
    case Element::Hifloat8:
      return DataType::Hifloat8;
    case Element::Fp8E8m0:
      return DataType::Fp8E8m0;
    case Element::Fp4E2m1:
      return DataType::Fp4E2m1;
    case Element::Fp4E1m2:
      return DataType::Fp4E1m2;
    case Element::Int64:
    case Element::Uint64:
      return DataType::Uint64;
    case Element::Double:
    case Element::Other:
      break;
  }
  refuse(fmt::format("an unknown type for argument {}", index + 1));
}

// The bits above these are hints for the L2 cache.
Address Instruction::address(size_t index) const { return {static_cast<uint64_t>(field(index, 48))}; }

void Instruction::requireCount(size_t count) const {
  if (arguments.size() != count) {
    refuse(fmt::format("{} arguments", arguments.size()));
  }
}

void Instruction::refuse(std::string_view form) const {
  throw NotModelled(fmt::format("The kernel executes {} with {}, which kfcheck does not model.", name, form));
}

}  // namespace kfcheck::kernel
