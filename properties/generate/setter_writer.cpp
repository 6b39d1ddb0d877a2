#include "properties/generate/setter_writer.h"

#include <bit>

#include <algorithm>
#include "harness/reference/test_data.h"
#include "model/matmul/addressing.h"

namespace kfcheck {
namespace {

std::string_view stemOf(Role role, bool second) {
  constexpr std::array<std::array<std::string_view, 2>, kRoleCount> kStems{{{"a", "a2"},
                                                                            {"b", "b2"},
                                                                            {"c", "c2"},
                                                                            {"bias", "bias2"},
                                                                            {"scales", "scales2"},
                                                                            {"scaleA", "scaleA2"},
                                                                            {"scaleB", "scaleB2"}}};
  return kStems[ordinal(role)][second ? 1 : 0];
}

}  // namespace

TensorArgument SetterWriter::local(std::string_view stem, ElementType type) {
  TensorArgument tensor = out_.tensor(stem);
  if (std::optional<int64_t>& elements = out_.declaration(tensor).elements; features_.stagingLaps && !elements) {
    // Together, the tensors of one message stay below half the ring.
    const auto staged = [](OperandType operand) { return operand.position == Position::Ub ? 1 : 0; };
    const int64_t share = std::max(1, staged(types_.a) + staged(types_.b) + staged(types_.bias) + staged(types_.c));
    const int64_t blocks =
        static_cast<int64_t>(draw_.limits.stagingBytes / kCopyBlockBytes) / (share * choices_.between(3, 4));
    elements = (blocks - choices_.pick({0, 0, 1, 8})) * elementsPerBlock(type);
  }
  return tensor;
}

TensorArgument SetterWriter::global(std::string_view stem) {
  return out_.tensor(stem, features_.offsets ? 2 * choices_.below(40) : 0);
}

TensorArgument SetterWriter::operand(Role role) {
  const OperandType type = types_.operand(role);
  if (type.ibShare || type.position == Position::Tscm) {
    return out_.tensor(stemOf(role, false));
  }
  const std::string_view stem = stemOf(role, choices_.oneIn(3));
  return type.position == Position::Ub ? local(stem, type.element) : global(stem);
}

void SetterWriter::init() {
  CallSyntax& call = out_.call(Op::Init);
  // Both cores of an ibShare object work on one matrix, so its shape stays.
  if (!types_.sharesInput() && !features_.stagingLaps && choices_.oneIn(2)) {
    drawn_ = drawTiling(choices_, features_, types_, draw_.limits);
  }
  const TilingSpec& declared = draw_.scenario.object(call.object).tiling;
  for (size_t word = 0; word < kTilingWords; ++word) {
    if (drawn_.spec[word] != declared[word]) {
      call.fields.push_back({word, Expr::constant(*drawn_.spec[word])});
    }
  }
  needsInit_ = false;
  wide_ = false;
  forgetOperands();
}

void SetterWriter::beforeRun() {
  if (needsInit_ || (features_.init && !types_.isShared() && choices_.below(3) != 0)) {
    init();
  }
  if (features_.orgShapes && types_.config.enableSetOrgShape && (wide_ || choices_.below(4) != 0)) {
    orgShape();
  }
  if (features_.hf32 && choices_.below(4) != 0) {
    out_.call(Op::SetHf32, {}, {{Param::Enable, choices_.below(2)}, {Param::Mode, choices_.below(2)}});
  }
  if (features_.userData && choices_.oneIn(2) && takesUserDefInfo()) {
    out_.call(Op::SetUserDefInfo, {}, {{Param::Value, static_cast<int64_t>(choices_.word())}});
  }
  if (features_.userData && types_.config.enableSetDefineData && choices_.below(4) != 0) {
    out_.call(Op::SetSelfDefineData, {}, {{Param::Value, static_cast<int64_t>(choices_.word())}});
  }
  const bool converts = types_.isScaled || types_.config.options[ConfigOption::VecNd2Nz] != 0;
  if (features_.ssbuf && types_.stagesInputs() && (features_.raggedRows || converts)) {
    out_.call(Op::SetLocalWorkspace, {out_.tensor("room")});
  }
  for (const Role role : {Role::A, Role::B}) {
    if (types_.operand(role).position == Position::Tscm && features_.copies) {
      copyIntoL1(role);
    }
  }
}

void SetterWriter::lone() {
  const int64_t kind = choices_.below(4);
  if (needsInit_ || (kind == 0 && !types_.isShared())) {
    init();
  } else if (kind == 1 && features_.orgShapes && types_.config.enableSetOrgShape) {
    orgShape();
  } else if (kind == 2 && takesUserDefInfo()) {
    out_.call(Op::SetUserDefInfo, {}, {{Param::Value, static_cast<int64_t>(choices_.word())}});
  } else {
    out_.call(Op::SetHf32, {}, {{Param::Enable, 0}, {Param::Mode, choices_.below(2)}});
  }
}

void SetterWriter::orgShape() {
  const Shape single = Shape::of(drawn_.tiling);
  const Shape unit = shapeUnit(types_, features_);
  const auto plain = [](OperandType type) { return type.format == Format::Nd && !type.isTrans; };
  // Values beyond 16 bits cost no memory in a run of one row and one k.
  wide_ = features_.wideValues && features_.tails && types_.config.enableSetTail && !types_.isBatch() &&
          !types_.isScaled && unit == Shape{1, 1, 1} && plain(types_.a) && plain(types_.b);
  const auto grown = [&](int32_t extent, int32_t step) -> int64_t {
    return wide_ ? extent + (int64_t{1} << choices_.between(8, 30)) : extent + step * choices_.below(4);
  };
  const int64_t n = types_.isBatch() ? single.n : grown(single.n, unit.n);
  if (choices_.oneIn(4)) {
    out_.call(Op::SetOrgShapeMnk, {},
              {{Param::M, types_.isBatch() ? single.m : grown(single.m, unit.m)},
               {Param::N, n},
               {Param::K, grown(single.k, unit.k)}});
    return;
  }
  out_.call(Op::SetOrgShape, {},
            {{Param::M, types_.isBatch() ? single.m : grown(single.m, unit.m)},
             {Param::N, n},
             {Param::K, grown(single.k, unit.k)},
             {Param::Kb, grown(single.k, unit.k)},
             {Param::Kc, types_.isBatch() || choices_.oneIn(3) ? 0 : grown(single.n, unit.n)}});
}

void SetterWriter::copyIntoL1(Role role) {
  const OperandType type = types_.operand(role);
  // With the SSBuffer no ring puts such a copy behind the runs that still read its destination.
  const bool fromUb = choices_.oneIn(2) && !(features_.ssbuf && features_.asynchronous);
  const std::string stem = std::string(stemOf(role, false)) + (fromUb ? "Ub" : "Gm");
  const TensorArgument source = out_.tensor(stem);
  const TensorArgument destination = operand(role);
  out_.declaration(source).position = fromUb ? Position::Ub : Position::Gm;
  const StoredExtent extent = storedExtent(role, Shape::of(drawn_.tiling), type.isTrans);
  const int64_t form = choices_.below(3);
  if (form == 0) {
    out_.call(Op::DataCopy, {destination, source}, {{Param::Count, extent.rows * extent.columns}});
  } else if (form == 1) {
    out_.call(Op::DataCopyBlocks, {destination, source},
              {{Param::Count, choices_.between(1, 3)},
               {Param::Length, choices_.between(1, 4)},
               {Param::SourceStride, choices_.below(3)},
               {Param::DestinationStride, choices_.below(3)}});
  } else {
    out_.call(Op::DataCopyNdToNz, {destination, source},
              {{Param::Rows, extent.rows},
               {Param::Length, extent.columns},
               {Param::SourcePitch, extent.columns},
               {Param::BlockStride, extent.rows}});
  }
}

void SetterWriter::input(Role role) {
  const OperandType type = types_.operand(role);
  const bool isA = role == Role::A;
  isSet_[ordinal(role)] = type.position != Position::Ub && !types_.isShared();
  if (type.format == Format::Scalar) {
    // Its low bytes are set too, so that all of them must arrive.
    const double fraction = type.element == ElementType::Half ? 0x1p-8 : 0x1.01p-8;
    out_.call(Op::SetScalarA, {},
              {{Param::Value, std::bit_cast<int64_t>(static_cast<double>(choices_.between(-2, 2)) +
                                                     (choices_.oneIn(2) ? fraction : 0))}});
    return;
  }
  const bool free = bitsOf(type.element) == 16 && !types_.isBatch() && !type.ibShare;
  const Arguments transposed{{Param::Transpose, type.isTrans && (!free || choices_.below(3) != 0)}};
  if (features_.copies && !features_.lacksSetWithCopy && type.position == Position::Gm && !type.ibShare &&
      !features_.asynchronous && !features_.manyTiles && !features_.partialSums && choices_.oneIn(3)) {
    const std::string stem(stemOf(role, false));
    out_.call(isA ? Op::SetTensorAWithCopy : Op::SetTensorBWithCopy,
              {out_.tensor(stem + "Copy"), out_.tensor(stem + "Ub")}, transposed);
    return;
  }
  const TensorArgument tensor = operand(role);
  // A tensor may change once its last reader has been awaited.
  if (features_.rewrites && !type.ibShare &&
      (type.position == Position::Ub ||
       (type.position == Position::Gm && !features_.asynchronous && !features_.partialSums))) {
    out_.call(Op::Write, {tensor});
  }
  out_.call(isA ? Op::SetTensorA : Op::SetTensorB, {tensor}, transposed);
}

void SetterWriter::scale(Role role) {
  // A release forgets that scales are transposed when it forgets a bias: with the post.
  if (!types_.isScaled || (isSet_[ordinal(role)] && features_.keptOperands && features_.lastingBias)) {
    return;
  }
  isSet_[ordinal(role)] = true;
  const OperandType type = types_.operand(role);
  const bool free = type.format == Format::Nd && drawn_.tiling.isBias == 0;
  const TensorArgument tensor = operand(role);
  if (features_.rewrites && type.position == Position::Ub) {
    out_.call(Op::Write, {tensor});
  }
  out_.call(role == Role::ScaleA ? Op::SetTensorScaleA : Op::SetTensorScaleB, {tensor},
            {{Param::Transpose, type.isTrans && (!free || choices_.below(3) != 0)}});
}

void SetterWriter::bias() {
  if (drawn_.tiling.isBias == 0) {
    return;
  }
  if (isSet_[ordinal(Role::Bias)] && features_.keptOperands && choices_.oneIn(2)) {
    return;
  }
  const bool on = choices_.below(3) != 2;
  on ? out_.call(Op::SetBias, {operand(Role::Bias)}) : out_.call(Op::DisableBias);
  isSet_[ordinal(Role::Bias)] =
      !types_.isShared() && (!on || (types_.bias.position != Position::Ub && features_.lastingBias));
}

void SetterWriter::tail(bool oneTile) {
  const bool all = oneTile || wide_ || types_.isShared();
  if (!types_.config.enableSetTail || (!oneTile && (!features_.tails || (!all && choices_.oneIn(4))))) {
    return;
  }
  const Tiling& tiling = drawn_.tiling;
  const bool keepsUnit = types_.isBatch() || types_.isScaled || types_.a.element == ElementType::Int4 ||
                         (features_.ssbuf && types_.stagesInputs());
  const Shape unit = keepsUnit ? shapeUnit(types_, features_) : Shape{1, 1, 1};
  const bool spellsAll = all || choices_.oneIn(4);
  const auto extent = [&](int32_t most, int32_t step) -> int64_t {
    // A long run keeps its length, which was chosen to meet a boundary.
    if (!oneTile && most > 6 * kFractalSide) {
      return most;
    }
    return !spellsAll && choices_.oneIn(3) ? Shape::kKeep : roundUp<int64_t>(choices_.between(1, most), step);
  };
  const int64_t m =
      wide_ ? 1 : extent(oneTile ? std::min(tiling.singleCoreM, tiling.baseM) : tiling.singleCoreM, unit.m);
  const int64_t n = extent(oneTile ? std::min(tiling.singleCoreN, tiling.baseN) : tiling.singleCoreN, unit.n);
  const int64_t k = wide_ ? 1 : extent(tiling.singleCoreK, unit.k);
  out_.call(spellsAll && choices_.oneIn(2) ? Op::SetSingleShape : Op::SetTail, {},
            {{Param::M, m}, {Param::N, n}, {Param::K, k}});
}

void SetterWriter::quantisation() {
  const bool wanted = types_.quantises() || (features_.idleQuantisation && !types_.isBatch() && !types_.isScaled &&
                                             types_.config.enableQuantVector);
  if (!wanted || (isSet_[ordinal(Role::Quant)] && features_.keptOperands && choices_.oneIn(2))) {
    return;
  }
  isSet_[ordinal(Role::Quant)] = !types_.isShared();
  choices_.oneIn(2)
      ? out_.call(Op::SetQuantVector, {operand(Role::Quant)})
      : out_.call(Op::SetQuantScalar, {},
                  {{Param::Value, static_cast<int64_t>(quantisationWord(types_.c.element, choices_.word()))}});
}

void SetterWriter::forRun(bool oneTile) {
  const Role kept = choices_.pick({Role::A, Role::B});
  const bool keeps =
      features_.keptOperands && isSet_[ordinal(kept)] && (kept == Role::A || types_.a.format != Format::Scalar);
  for (const Role role : {Role::A, Role::B}) {
    if (!keeps || role != kept) {
      input(role);
    }
  }
  scale(Role::ScaleA);
  scale(Role::ScaleB);
  bias();
  tail(oneTile);
  quantisation();
}

void SetterWriter::forPartialSum() {
  input(Role::A);
  input(Role::B);
  scale(Role::ScaleA);
  scale(Role::ScaleB);
}

void SetterWriter::forFake() {
  const std::array<bool, kRoleCount> before = isSet_;
  types_.isShared() ? forRun() : forPartialSum();
  isSet_ = before;
}

}  // namespace kfcheck
