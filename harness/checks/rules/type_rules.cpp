// The combinations of types, positions and formats that the matmul library supports.
#include <algorithm>

#include "harness/checks/rules/tiling_rules.h"

namespace kfcheck {
namespace {

template <class Value>
bool isOneOf(Value value, std::initializer_list<Value> values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

bool isSupported(const Signature& types, Chip chip) {
  using enum ElementType;
  const bool newer = chip == Chip::Ascend3510;
  const ElementType input = types.a.element;
  const ElementType bias = types.bias.element;
  const ElementType c = types.c.element == Uint8 ? Int8 : types.c.element;
  if (types.b.element != input) {
    return false;
  }
  if (!isFloating(input)) {
    const bool fromInt8 = input == Int8 && (isOneOf(c, {Int32, Half, Int8}) || (newer && c == Bfloat16));
    return bias == Int32 && (fromInt8 || (input == Int4 && !newer && isOneOf(c, {Int32, Half})));
  }
  const bool needsFloatBias = c == Int8 || (input == Bfloat16 && c == Bfloat16);
  const bool biasFits = bias == Float || (bias == Half && !needsFloatBias) || (bias == Bfloat16 && newer);
  return biasFits && (isFloating(c) || (c == Int8 && input != Float));
}

}  // namespace

void checkTypes(RuleBook& book, const ObjectDecl& object) {
  using enum Format;
  const Signature& types = object.signature;
  const auto require = [&](bool holds, const char* rule, const char* subject, std::string_view fault) {
    if (!holds) {
      book.broken(rule, subject, fmt::format("In {}, {}.", object.name, fault));
    }
  };
  if (!isSupported(types, book.scenario.launch.chip)) {
    require(false, "tiling.T21", "types",
            fmt::format("{} x {} to {} with a bias of {} is not a combination that chip {} supports",
                        spell(types.a.element), spell(types.b.element), spell(types.c.element),
                        spell(types.bias.element), spell(book.scenario.launch.chip)));
  }
  require(isOneOf(types.a.format, {Nd, Nz, Vector, Scalar}), "tiling.T21", "A", "A must be ND, NZ, VECTOR or SCALAR");
  require(isOneOf(types.b.format, {Nd, Nz}), "tiling.T21", "B", "B must be ND or NZ");
  require(isOneOf(types.c.format, {Nd, NdAlign, Nz}), "tiling.T21", "C", "C must be ND, ND_ALIGN or NZ");
  require(types.bias.format == Nd, "tiling.T21", "bias", "the bias must be ND");
  require(types.a.format != Scalar || isOneOf(types.a.element, {ElementType::Half, ElementType::Float}), "tiling.T21",
          "scalar", "a SCALAR must be half or float");
  require(types.c.format != Nz || !isEightBit(types.c.element), "tiling.T21", "8-bit NZ",
          "an 8-bit C in NZ is not supported");
  for (const OperandType& input : {types.a, types.b}) {
    require(input.position != Position::Tscm || input.format == Nz, "tiling.T21", "L1", "an input in L1 must be NZ");
  }
  if (!types.isBatch()) {
    return;
  }
  require(types.config.base == ConfigTemplate::Norm, "tiling.T22", "template", "a batch needs the NORM template");
  require(types.a.layout == types.b.layout, "tiling.T22", "layouts", "A and B must have the same layout");
  require(types.a.element != ElementType::Int4 && !types.quantises(), "tiling.T22", "types",
          "a batch can be neither int4 nor quantised");
  for (const OperandType& operand : {types.a, types.b, types.c}) {
    require(operand.format != Nz || !isOneOf(operand.layout, {Layout::Bsngd, Layout::Sbngd}), "tiling.T22", "format",
            "BSNGD and SBNGD cannot be NZ");
  }
}

}  // namespace kfcheck
