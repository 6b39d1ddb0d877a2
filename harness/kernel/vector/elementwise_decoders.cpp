// Arithmetic, comparison and selection on chip 2201.
#include <fmt/core.h>

#include <algorithm>

#include "harness/kernel/vector/decoder_groups.h"

namespace kfcheck::kernel {
namespace {

using simd::Operation;

/// The arguments before the number of repeats. The block strides follow it, and then the repeat strides.
enum class Form : uint8_t {
  /// Destination, source.
  Unary,
  /// Destination, scalar. It has strides for a source all the same.
  Fill,
  /// Destination, source, scalar.
  WithScalar,
  /// Destination, source, source.
  Binary,
};

struct ElementwiseRow {
  const char* name;
  Form form;
  Operation operation;
  Accumulator accumulator = Accumulator::None;
};

constexpr std::initializer_list<ElementwiseRow> kElementwise{
    {"vector_dup", Form::Fill, Operation::Copy},
    {"vabs", Form::Unary, Operation::Abs},
    {"vexp", Form::Unary, Operation::Exp},
    {"vln", Form::Unary, Operation::Ln},
    {"vnot", Form::Unary, Operation::Not},
    {"vrec", Form::Unary, Operation::Reciprocal},
    {"vrelu", Form::Unary, Operation::Relu},
    {"vrsqrt", Form::Unary, Operation::ReciprocalSqrt},
    {"vsqrt", Form::Unary, Operation::Sqrt},
    {"vadds", Form::WithScalar, Operation::Add},
    {"vaxpy", Form::WithScalar, Operation::MultiplyAdd, Accumulator::Addend},
    {"vlrelu", Form::WithScalar, Operation::LeakyRelu},
    {"vmaxs", Form::WithScalar, Operation::Max},
    {"vmins", Form::WithScalar, Operation::Min},
    {"vmuls", Form::WithScalar, Operation::Multiply},
    {"vshl", Form::WithScalar, Operation::ShiftLeft},
    {"vshr", Form::WithScalar, Operation::ShiftRight},
    {"vadd", Form::Binary, Operation::Add},
    {"vaddrelu", Form::Binary, Operation::AddRelu},
    {"vand", Form::Binary, Operation::And},
    {"vdiv", Form::Binary, Operation::Divide},
    {"vmadd", Form::Binary, Operation::MultiplyAdd, Accumulator::Factor},
    {"vmaddrelu", Form::Binary, Operation::MultiplyAddRelu, Accumulator::Factor},
    {"vmax", Form::Binary, Operation::Max},
    {"vmin", Form::Binary, Operation::Min},
    {"vmla", Form::Binary, Operation::MultiplyAdd, Accumulator::Addend},
    {"vmul", Form::Binary, Operation::Multiply},
    {"vor", Form::Binary, Operation::Or},
    {"vsub", Form::Binary, Operation::Subtract},
    {"vsubrelu", Form::Binary, Operation::SubtractRelu},
    {"vaddreluconv_f162s8", Form::Binary, Operation::AddRelu},
    {"vaddreluconv_f322f16", Form::Binary, Operation::AddRelu},
    {"vaddreluconv_s162s8", Form::Binary, Operation::AddRelu},
    {"vsubreluconv_f162s8", Form::Binary, Operation::SubtractRelu},
    {"vsubreluconv_f322f16", Form::Binary, Operation::SubtractRelu},
    {"vsubreluconv_s162s8", Form::Binary, Operation::SubtractRelu},
    {"vmulconv_f162s8", Form::Binary, Operation::Multiply},
    {"vmulconv_f162u8", Form::Binary, Operation::Multiply},
};

struct ElementwiseOperands {
  simd::Operand to;
  std::vector<simd::Source> sources;
  /// Of the first source.
  DataType type{};
  int64_t repeats = 0;
  /// How many arguments these were.
  size_t arguments = 0;
};

ElementwiseOperands operandsOf(const Instruction& in, Form form, Operation operation = Operation::Copy) {
  const DataType result = in.type(0);
  const DataType type = form == Form::Fill ? result : in.type(1);
  switch (form) {
    case Form::Unary:
      return {destinationOf(in, 0, result, {3, 5, 16}), {sourceOf(in, 1, type, {4, 6, 16})}, type, in.field(2, 8), 7};
    case Form::Fill:
      return {destinationOf(in, 0, result, {3, 5, 16}), {scalarOf(in, 1, type)}, type, in.field(2, 8), 7};
    case Form::WithScalar: {
      const bool shifts = operation == Operation::ShiftLeft || operation == Operation::ShiftRight;
      return {destinationOf(in, 0, result, {4, 6, 16}),
              {sourceOf(in, 1, type, {5, 7, 16}), shifts ? distanceOf(in, 2, type) : scalarOf(in, 2, type)},
              type,
              in.field(3, 8),
              8};
    }
    case Form::Binary:
      break;
  }
  return {destinationOf(in, 0, result, {4, 7, 8}),
          {sourceOf(in, 1, type, {5, 8, 8}), sourceOf(in, 2, type, {6, 9, 8})},
          type,
          in.field(3, 8),
          10};
}

/// Some forms end with up to two switches for modes of older chips.
void requireNoModes(const Instruction& in, size_t first) {
  if (in.arguments.size() > first + 2) {
    in.requireCount(first);
  }
  for (size_t index = first; index < in.arguments.size(); ++index) {
    if (in.word(index) != 0) {
      in.refuse(fmt::format("the mode in argument {}", index + 1));
    }
  }
}

void decodeElementwise(const ElementwiseRow& row, Issuer& core, const Instruction& in) {
  ElementwiseOperands operands = operandsOf(in, row.form, row.operation);
  Operation operation = row.operation;
  if (operation == Operation::ShiftRight) {
    const bool rounds = in.word(operands.arguments++) != 0 && !simd::isUnsigned(operands.type);
    operation = rounds ? Operation::ShiftRightRounding : operation;
  }
  requireNoModes(in, operands.arguments);
  requireDefinedFor(in, operation, operands.type);
  if (row.accumulator != Accumulator::None) {
    operands.sources.insert(operands.sources.begin() + positionOf(row.accumulator), operands.to);
  }
  const DataType result = operands.to.type;
  const size_t width = std::min(simd::laneCount(result), simd::laneCount(operands.type));
  const simd::Selection selection = maskOf(core).select(operands.repeats, width);
  const bool narrows = bitsOf(result) < bitsOf(operands.type);
  const bool saturates = narrows ? conversionSaturates(core, result) : arithmeticSaturates(core, result);
  issueToVectorPipe(core, [=, operands = std::move(operands)](CubeState& state) {
    simd::computeRepeats(state, operation, operands.to, operands.sources, selection, saturates);
  });
}

// It ignores the mask, and the destination's strides.
void decodeCompareToMemory(simd::Comparison comparison, Form form, Issuer& core, const Instruction& in) {
  const DataType type = in.type(1);
  const bool isBinary = form == Form::Binary;
  in.requireCount(isBinary ? 10 : 8);
  requireDefinedFor(in, Operation::Subtract, type);
  const simd::Operand left = sourceOf(in, 1, type, isBinary ? StrideFields{5, 8, 8} : StrideFields{5, 7, 16});
  const simd::Source right = isBinary ? simd::Source(sourceOf(in, 2, type, {6, 9, 8})) : scalarOf(in, 2, type);
  issueToVectorPipe(core, [=, to = in.offset(0), repeats = in.field(3, 8)](CubeState& state) {
    simd::compareRepeats(state, comparison, to, left, right, repeats);
  });
}

void decodeCompareToRegister(simd::Comparison comparison, Issuer& core, const Instruction& in) {
  in.requireCount(9);
  const DataType type = in.type(0);
  requireDefinedFor(in, Operation::Subtract, type);
  const simd::Operand left = sourceOf(in, 0, type, {4, 7, 8});
  const simd::Operand right = sourceOf(in, 1, type, {5, 8, 8});
  const simd::Selection selection = maskOf(core).select(in.field(2, 8), simd::laneCount(type));
  issueToVectorPipe(core, [=, unit = &core.unit<VectorUnit>()](CubeState& state) {
    unit->comparison = simd::compareToRegister(state, comparison, left, right, selection);
  });
}

/// What the comparison register holds for a selection.
enum class SelectMode : uint8_t { Choices, Scalar, AddressOfChoices };

void decodeSelect(Issuer& core, const Instruction& in) {
  const bool hasMode = in.arguments.size() > 10;
  in.requireCount(hasMode ? 11 : 10);
  if (hasMode && in.word(10) > ordinal(SelectMode::AddressOfChoices)) {
    in.refuse(fmt::format("mode {}", in.word(10)));
  }
  const auto mode = hasMode ? static_cast<SelectMode>(in.word(10)) : SelectMode::Choices;
  const ElementwiseOperands operands = operandsOf(in, Form::Binary);
  const simd::Selection selection = maskOf(core).select(operands.repeats, simd::laneCount(operands.type));
  issueToVectorPipe(core, [=, unit = &core.unit<VectorUnit>()](CubeState& state) {
    simd::Choices choices = unit->comparison;
    simd::Source otherwise = operands.sources[1];
    if (mode == SelectMode::Scalar) {
      choices = std::get<simd::Operand>(otherwise).offset;
      otherwise = simd::Scalar{operands.type, unit->comparison.as(operands.type).bitsAt(0)};
    } else if (mode == SelectMode::AddressOfChoices) {
      choices = unit->comparison.as(DataType::Uint32).integerAt(0);
    }
    simd::selectRepeats(state, operands.to, choices, std::get<simd::Operand>(operands.sources[0]), otherwise,
                        selection);
  });
}

constexpr size_t kComparisonBytes = 16;

void loadComparison(Issuer& core, const Instruction& in) {
  in.requireCount(1);
  issueToVectorPipe(core, [from = in.offset(0), unit = &core.unit<VectorUnit>()](CubeState& state) {
    unit->comparison = simd::loadBytes(state, DataType::Uint8, from, kComparisonBytes, kComparisonBytes);
  });
}

void storeComparison(Issuer& core, const Instruction& in) {
  in.requireCount(1);
  issueToVectorPipe(core, [to = in.offset(0), unit = &core.unit<VectorUnit>()](CubeState& state) {
    simd::storeBytes(state, to, unit->comparison, kComparisonBytes, kComparisonBytes);
  });
}

}  // namespace

std::vector<Decoder> elementwiseDecoders() {
  std::vector<Decoder> decoders{withoutResult("vsel", decodeSelect), withoutResult("set_cmpmask", loadComparison),
                                withoutResult("get_cmpmask", storeComparison)};
  for (const ElementwiseRow& row : kElementwise) {
    decoders.push_back(withoutResult(row.name, std::bind_front(decodeElementwise, row)));
  }
  for (const auto& [suffix, comparison] : kComparisons) {
    decoders.insert(
        decoders.end(),
        {withoutResult(std::string("vcmp") + suffix, std::bind_front(decodeCompareToRegister, comparison)),
         withoutResult(std::string("vcmpv") + suffix, std::bind_front(decodeCompareToMemory, comparison, Form::Binary)),
         withoutResult(std::string("vcmpvs") + suffix,
                       std::bind_front(decodeCompareToMemory, comparison, Form::WithScalar))});
  }
  return decoders;
}

}  // namespace kfcheck::kernel
