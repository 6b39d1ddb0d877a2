#include "harness/checks/rules/scale_rules.h"

#include <fmt/core.h>

#include "harness/scenario/vocabulary.h"
#include "model/matmul/scale_matrix.h"

namespace kfcheck {
namespace {

void checkSetter(RuleBook& book, const Call& call) {
  const Role role = call.inputRole();
  const OperandType type = book.typesOf(call).operand(role);
  const bool transposed = call.flag(Param::Transpose);
  if (transposed && !type.isTrans) {
    book.broken(
        Check::C29, "transpose",
        fmt::format("{} transposes {}, but its type does not declare isScaleTrans.", book.nameOf(call), spell(role)),
        "Declare isScaleTrans = true, or pass false. SetTensorScaleB transposes by default.");
  } else if (type.isNzInput() && transposed != (role == Role::ScaleB)) {
    book.warn(
        Check::C29, "NZ",
        fmt::format("{} gets scales in NZ, which the manual has transposed for B and not for A.", book.nameOf(call)));
  }
}

void checkFractalsInUb(RuleBook& book, const Call& call, const Request& request, Role scale) {
  const auto isNzInUb = [](OperandType type) { return type.position == Position::Ub && type.format == Format::Nz; };
  const Role role = inputScaledBy(scale);
  const OperandType input = request.signature->operand(role);
  const StoredExtent extent = storedExtent(role, request.asked.shape, request.isStoredTransposed(role));
  const bool inputIsWhole = extent.rows % kFractalSide == 0 && extent.columns % elementsPerBlock(input.element) == 0;
  const bool scalesAreWhole = linesOf(scale, request.asked.shape) % kFractalSide == 0;
  if ((isNzInUb(input) && !inputIsWhole) || (isNzInUb(request.signature->operand(scale)) && !scalesAreWhole)) {
    book.broken(
        Check::C29, "fractals",
        fmt::format("{} has {} or its scales in UB as NZ, and not in whole fractals.", book.nameOf(call), spell(role)),
        "Round the shape up to whole fractals, or use ND.");
  }
}

void checkRun(RuleBook& book, const Call& call, const Request& request) {
  const Signature& types = *request.signature;
  const Asked& asked = request.asked;
  for (const Role role : kScaleRoles) {
    if (!asked.input(role).tensor) {
      book.broken(Check::C29, "never set",
                  fmt::format("{} runs before {} has been set.", book.nameOf(call), spell(role)));
    }
    checkFractalsInUb(book, call, request, role);
  }
  if (asked.tiling->baseK % kScalePairDepth != 0) {
    book.broken(Check::C29, "baseK",
                fmt::format("In {}'s tiling, baseK is {}; with scales it must be a multiple of 64.",
                            book.nameOf(call.object), asked.tiling->baseK));
  }
  if ((types.a.position == Position::Gm && types.b.position == Position::Gm) || asked.shape.k % kScalePairDepth == 0) {
    return;
  }
  if (asked.shape.k % kScalePairDepth > kScaleDepth) {
    book.refuse("an MX product with A or B outside GM, and a K that is no multiple of 64,");
  }
  book.broken(Check::C29, "K",
              fmt::format("{} has a K of {}, which is an odd number of scales, and A or B is not in GM.",
                          book.nameOf(call), asked.shape.k));
}

}  // namespace

void checkScalesOfObject(RuleBook& book, InstanceId id) {
  const Signature& types = book.scenario.object(id).signature;
  const auto require = [&](bool holds, const char* subject, std::string_view fault) {
    if (!holds) {
      book.broken(Check::C29, subject, fmt::format("{} {}.", book.nameOf(id), fault));
    }
  };
  const DataType input = dataTypeOf(types.a.element);
  if (!types.isScaled) {
    return require(!isFp4(input), "types", "has fp4 inputs and no scales");
  }
  const MatmulConfig& config = types.config;
  require(book.scenario.launch.usesSsbuf(), "transport", "has scales, which only the SSBuffer transport carries");
  require(isFp8(input) || isFp4(input), "types", "has scales, and inputs that are neither fp8 nor fp4");
  require(!types.isBatch() && !types.sharesInput() && !config.enableMixDualMaster &&
              (config.base == ConfigTemplate::Norm || config.base == ConfigTemplate::Mdl),
          "object", "has scales, and also a layout, ibShare, dual master or a template other than NORM and MDL");
  for (const Role role : kScaleRoles) {
    const OperandType scale = types.operand(role);
    const bool isVector = role == Role::ScaleA && scale.format == Format::Vector;
    require(
        scale.format == Format::Nz || (scale.position != Position::Tscm && (scale.format == Format::Nd || isVector)),
        "format", fmt::format("has {} as {} in {}", spell(role), spell(scale.format), spell(scale.position)));
    if (isVector && scale.position == Position::Ub) {
      book.warn(Check::C29, "VECTOR",
                fmt::format("{} has scaleA as a VECTOR, which the manual lists for GM alone.", book.nameOf(id)));
    }
  }
}

void checkScalesOfCall(RuleBook& book, const Call& call, const Effect& effect) {
  const bool isScaled = book.typesOf(call).isScaled;
  if (isScaled ? call.op == Op::SetQuantScalar || call.op == Op::SetQuantVector : setsScale(call.op)) {
    book.broken(Check::C29, "call",
                fmt::format("{} is called on an object {} scales.", book.nameOf(call), isScaled ? "with" : "without"));
  } else if (setsScale(call.op)) {
    checkSetter(book, call);
  } else if (const RequestPtr& request = effect.request;
             isScaled && request && request->startsRun() && request->asked.isComplete()) {
    checkRun(book, call, *request);
  }
}

}  // namespace kfcheck
