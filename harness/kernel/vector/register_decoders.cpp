// The instructions of chip 3510 that go from registers to registers.
#include <fmt/core.h>

#include <algorithm>

#include "harness/kernel/vector/decoder_groups.h"
#include "harness/kernel/vector/register_call.h"
#include "model/vector/register_lanes.h"

namespace kfcheck::kernel {
namespace {

using simd::Lanes;
using simd::Operation;
using simd::Reduction;
using Tag = ArgumentType::Tag;

/// The arguments are the destination, the sources, and then perhaps a predicate and a mode of merging.
struct RegisterRow {
  const char* name;
  size_t sources;
  Operation operation;
  Accumulator accumulator = Accumulator::None;
};

constexpr std::initializer_list<RegisterRow> kRegisterArithmetic{
    {"pmov", 1, Operation::Copy},
    {"vbr", 1, Operation::Copy},
    {"vmov", 1, Operation::Copy},
    {"vabs", 1, Operation::Abs},
    {"vexp", 1, Operation::Exp},
    {"vln", 1, Operation::Ln},
    {"vneg", 1, Operation::Negate},
    {"vnot", 1, Operation::Not},
    {"vrelu", 1, Operation::Relu},
    {"vsqrt", 1, Operation::Sqrt},
    {"pand", 2, Operation::And},
    {"por", 2, Operation::Or},
    {"pxor", 2, Operation::Xor},
    {"vabsdif", 2, Operation::AbsOfDifference},
    {"vadd", 2, Operation::Add},
    {"vadds", 2, Operation::Add},
    {"vand", 2, Operation::And},
    {"vaxpy", 2, Operation::MultiplyAdd, Accumulator::Addend},
    {"vdiv", 2, Operation::Divide},
    {"vlrelu", 2, Operation::LeakyRelu},
    {"vmadd", 2, Operation::MultiplyAdd, Accumulator::Factor},
    {"vmax", 2, Operation::Max},
    {"vmaxs", 2, Operation::Max},
    {"vmin", 2, Operation::Min},
    {"vmins", 2, Operation::Min},
    {"vmul", 2, Operation::Multiply},
    {"vmula", 2, Operation::MultiplyAdd, Accumulator::Addend},
    {"vmuls", 2, Operation::Multiply},
    {"vor", 2, Operation::Or},
    {"vprelu", 2, Operation::LeakyRelu},
    {"vshl", 2, Operation::ShiftLeft},
    {"vshls", 2, Operation::ShiftLeft},
    {"vshr", 2, Operation::ShiftRight},
    {"vshrs", 2, Operation::ShiftRight},
    {"vsub", 2, Operation::Subtract},
    {"vxor", 2, Operation::Xor},
};

/// Instructions that only move lanes take those of four bits in pairs.
DataType wholeLanes(DataType type) { return bitsOf(type) < 8 ? DataType::Uint8 : type; }

Lanes everyLane(simd::Scalar scalar) { return Lanes::filled(scalar.type, scalar.bits); }

Lanes registerOrScalar(RegisterCall& call, size_t index, DataType type) {
  return call.isRegister(index) ? call.read(index).as(type) : everyLane(scalarOf(call.in, index, type));
}

void decodeRegisterArithmetic(const RegisterRow& row, RegisterCall& call) {
  const DataType type = wholeLanes(call.typeOf(0));
  requireDefinedFor(call.in, row.operation, type);
  if (call.in.arguments.size() > row.sources + 3) {
    call.in.requireCount(row.sources + 3);
  }
  std::vector<Lanes> sources{registerOrScalar(call, 1, type)};
  if (row.operation == Operation::ShiftLeft || row.operation == Operation::ShiftRight) {
    sources.push_back(call.isRegister(2) ? call.read(2).as(simd::integerOf(simd::laneBits(type), true))
                                         : everyLane(distanceOf(call.in, 2, type)));
  } else if (row.sources == 2) {
    sources.push_back(registerOrScalar(call, 2, type));
  }
  if (row.accumulator != Accumulator::None) {
    sources.insert(sources.begin() + positionOf(row.accumulator), call.read(0));
  }
  call.writeSelected(
      0, simd::compute(row.operation, sources, type, simd::laneCount(type), arithmeticSaturates(call.core, type)),
      row.sources + 1);
}

void decodePredicateNot(RegisterCall& call) {
  call.in.requireCount(3);
  call.writeSelected(0, simd::compare(simd::Comparison::Equal, call.read(1), Lanes{}, simd::kVectorBytes), 2);
}

// From a scalar, or from the lowest or the highest lane of a register.
void decodeDuplicate(RegisterCall& call) {
  const DataType type = wholeLanes(call.typeOf(0));
  if (!call.isRegister(1)) {
    call.in.requireCount(4);
    return call.writeSelected(0, everyLane(scalarOf(call.in, 1, type)), 2);
  }
  call.in.requireCount(5);
  const size_t lane = call.mode(3) == 0 ? 0 : simd::laneCount(type) - 1;
  const Lanes source = call.read(1).as(type);
  call.limitTo((lane + 1) * simd::laneBytes(type));
  call.access([](CubeState&) {});
  call.writeSelected(0, simd::permute(source, Lanes::filled(simd::integerOf(simd::laneBits(type)), lane)), 2);
}

void decodeRegisterCompare(simd::Comparison comparison, RegisterCall& call) {
  call.in.requireCount(4);
  const Lanes left = call.read(1);
  requireDefinedFor(call.in, Operation::Subtract, left.type);
  const Lanes flags = simd::compare(comparison, left, registerOrScalar(call, 2, left.type), left.count());
  call.writeSelected(0, simd::predicateOf(flags, left.type), 3);
}

void decodeRegisterSelect(RegisterCall& call) {
  call.in.requireCount(4);
  const DataType type = wholeLanes(call.typeOf(0));
  const Lanes flags = simd::flagsOfLanes(call.read(3), type);
  call.write(0, simd::select(flags, call.read(1).as(type), call.read(2).as(type)));
}

simd::Rounding roundingOf(const RegisterCall& call) {
  const uint64_t rounding = call.mode(Tag::Rounding).value_or(0);
  if (rounding > ordinal(simd::Rounding::Odd)) {
    call.in.refuse("hybrid rounding");
  }
  return static_cast<simd::Rounding>(rounding);
}

size_t partOf(const RegisterCall& call, DataType first, DataType second) {
  const uint64_t part = call.mode(Tag::Part).value_or(0);
  const size_t places =
      std::max(simd::laneBits(first), simd::laneBits(second)) / std::min(simd::laneBits(first), simd::laneBits(second));
  if (places > 1 && part >= places) {
    call.in.refuse(fmt::format("part {} of {}", part, places));
  }
  return places > 1 ? part : 0;
}

void decodeRegisterConversion(RegisterCall& call) {
  const DataType type = call.typeOf(0);
  const Lanes source = call.read(1);
  if (!simd::canConvertTo(type) || call.mode(Tag::Merging) == 1) {
    call.in.refuse(fmt::format("a result of type {} in this mode", name(type)));
  }
  const bool saturates = controlBit(call.core, kGlobalSaturationBit) ? conversionSaturates(call.core, type)
                                                                     : call.mode(Tag::Saturation) == 1;
  call.write(0, simd::convertPart(source, type, call.readPredicate(2), partOf(call, type, source.type),
                                  {roundingOf(call), saturates}));
}

void decodeRoundToWhole(RegisterCall& call) {
  call.in.requireCount(5);
  const Lanes source = call.read(1);
  requireDefinedFor(call.in, Operation::Exp, source.type);
  call.writeSelected(0, simd::convert(source, source.type, source.count(), {roundingOf(call), false, true}), 3);
}

// Halves become floats first.
void decodeExpOfDifference(RegisterCall& call) {
  call.in.requireCount(5);
  const DataType type = call.typeOf(1);
  requireDefinedFor(call.in, Operation::Exp, type);
  const size_t part = partOf(call, DataType::Float, type);
  const size_t places = sizeof(float) / simd::laneBytes(type);
  const std::array sources{simd::takeEvery(call.read(1), places, part), simd::takeEvery(call.read(2), places, part)};
  call.writeSelected(
      0, simd::compute(Operation::ExpOfDifference, sources, DataType::Float, simd::laneCount(DataType::Float), false),
      3);
}

void decodeScaleAndNarrow(RegisterCall& call) {
  call.in.requireCount(5);
  const std::array factors{call.read(1).as(DataType::Float), registerOrScalar(call, 2, DataType::Float)};
  const Lanes product = simd::compute(Operation::Multiply, factors, DataType::Float, factors[0].count(), false);
  call.write(0, simd::convertPart(product, DataType::Half, call.readPredicate(3),
                                  partOf(call, DataType::Half, DataType::Float),
                                  {simd::Rounding::NearestAway, arithmeticSaturates(call.core, DataType::Half)}));
}

Lanes wordsOf(RegisterCall& call, size_t index) {
  if (call.typeOf(index) != DataType::Int32 && call.typeOf(index) != DataType::Uint32) {
    call.in.refuse(fmt::format("operands of type {}", name(call.typeOf(index))));
  }
  return call.read(index);
}

void decodeWideProduct(RegisterCall& call) {
  call.in.requireCount(5);
  const simd::LanePair halves = simd::multiplyWide({wordsOf(call, 2), wordsOf(call, 3)});
  call.writeSelected(0, halves[0], 4);
  call.writeSelected(1, halves[1], 4);
}

// Carries out, result, two sources, perhaps carries in, predicate. A difference carries unless it borrows.
void decodeCarryingSum(bool subtracts, bool takesCarries, RegisterCall& call) {
  const size_t predicate = takesCarries ? 5 : 4;
  call.in.requireCount(predicate + 1);
  simd::LanePair terms{wordsOf(call, 2), wordsOf(call, 3)};
  if (subtracts) {
    terms[1] = simd::compute(Operation::Not, {&terms[1], 1}, terms[1].type, terms[1].count(), false);
  }
  const Lanes carries = takesCarries ? call.read(4) : Lanes::filled(DataType::Uint8, subtracts ? 1 : 0);
  const simd::LanePair results = simd::addWithCarry(terms, simd::flagsOfLanes(carries, DataType::Uint32));
  call.writeSelected(1, results[0], predicate);
  call.writeSelected(0, simd::predicateOf(results[1], DataType::Uint32), predicate);
}

enum class Group : uint8_t { Pair, Block, Register };

void decodeRegisterReduction(Reduction reduction, Group group, RegisterCall& call) {
  call.in.requireCount(4);
  const Lanes source = call.read(1);
  requireDefinedFor(call.in, Operation::Add, source.type);
  const Lanes flags = simd::flagsOfLanes(call.readPredicate(2), source.type);
  const std::array<size_t, 3> lanes{2, source.count() / simd::kVectorBlocks, source.count()};
  call.writeMixed(0, simd::reduceRegister(reduction, source, flags, lanes[ordinal(group)], call.typeOf(0),
                                          arithmeticSaturates(call.core, source.type)));
}

using Shuffle = simd::LanePair (*)(const simd::LanePair&);

/// A predicate is shuffled as the register of the type that it is for.
void decodeShuffle(Shuffle shuffle, std::optional<DataType> predicated, RegisterCall& call) {
  call.in.requireCount(4);
  const DataType type = predicated.value_or(wholeLanes(call.typeOf(0)));
  const simd::LanePair results = shuffle({call.read(2).as(type), call.read(3).as(type)});
  call.writeMixed(0, results[0]);
  call.writeMixed(1, results[1]);
}

void decodePack(bool isPredicate, RegisterCall& call) {
  call.in.requireCount(3);
  const Lanes source = call.read(1).as(isPredicate ? DataType::Uint16 : call.typeOf(1));
  if (bitsOf(source.type) < 16) {
    call.in.refuse(fmt::format("operands of type {}", name(source.type)));
  }
  call.writeMixed(0, simd::packHalves(source, call.mode(2) != 0));
}

void decodeUnpack(RegisterCall& call) {
  call.in.requireCount(3);
  const Lanes source = call.read(1);
  requireDefinedFor(call.in, Operation::ShiftLeft, source.type);
  call.limitTo(call.mode(2) != 0 ? simd::kVectorBytes : simd::kVectorBytes / 2);
  call.writeMixed(0, simd::unpackHalf(source, call.mode(2) != 0));
}

void decodePermute(RegisterCall& call) {
  call.in.requireCount(3);
  const Lanes source = call.read(1).as(wholeLanes(call.typeOf(1)));
  call.writeMixed(0, simd::permute(source, call.read(2).as(simd::integerOf(simd::laneBits(source.type)))));
}

void decodeRamp(RegisterCall& call) {
  call.in.requireCount(3);
  requireDefinedFor(call.in, Operation::Add, call.typeOf(0));
  call.write(0, simd::ramp(call.typeOf(0), call.in.value(1), call.mode(2) != 0));
}

// The last argument says whether a store of just the kept lanes follows.
void decodeSqueeze(RegisterCall& call) {
  call.in.requireCount(4);
  const Lanes source = call.read(1).as(wholeLanes(call.typeOf(1)));
  const Lanes flags = simd::flagsOfLanes(call.readPredicate(2), source.type);
  if (call.mode(3) != 0) {
    call.core.unit<VectorUnit>().unstoredBytes = simd::raisedIn(flags).count() * simd::laneBytes(source.type);
  }
  call.writeMixed(0, simd::squeeze(source, flags));
}

void decodeUnsqueeze(RegisterCall& call) {
  call.in.requireCount(2);
  const DataType type = wholeLanes(call.typeOf(0));
  call.writeMixed(0, simd::countFlagsBefore(type, simd::flagsOfLanes(call.read(1), type)));
}

// harness/kernel/device/registers.h passes the predicate that these return as a first argument.

void decodePattern(DataType type, RegisterCall& call) {
  call.in.requireCount(2);
  const std::optional<simd::LaneSet> lanes = simd::lanesOfPattern(call.mode(1), simd::laneCount(type));
  if (!lanes) {
    call.in.refuse(fmt::format("pattern {}", call.mode(1)));
  }
  call.write(0, simd::predicateOf(simd::flagsOf(*lanes), type));
}

void decodeCountdown(DataType type, RegisterCall& call) {
  call.in.requireCount(3);
  const auto left = static_cast<uint32_t>(call.in.word(1));
  const uint32_t taken = std::min(left, static_cast<uint32_t>(simd::laneCount(type)));
  call.write(0, simd::predicateOf(simd::flagsOf(simd::firstLanes(taken)), type));
  call.update(1, left - taken);
}

void decodePredicateOfMask(DataType type, RegisterCall& call) {
  call.in.requireCount(1);
  call.write(0, simd::repeatEach(simd::flagsOf(maskOf(call.core).lanes()), simd::laneBytes(type)));
}

// The register holds the bits of several predicates, of which the last argument chooses one.
void decodePredicateOfBits(RegisterCall& call) {
  call.in.requireCount(3);
  const DataType type = wholeLanes(call.typeOf(1));
  const size_t count = simd::laneCount(type);
  const size_t first = call.mode(2) * count / 8;
  if (first >= simd::kVectorBytes) {
    call.in.refuse(fmt::format("part {}", call.mode(2)));
  }
  const Lanes bits = simd::takeEvery(call.read(1).as(DataType::Uint8), 1, first);
  call.limitTo(first + count / 8);
  call.writeMixed(0, simd::repeatEach(simd::unpackFlags(bits, count), simd::laneBytes(type)));
}

}  // namespace

std::vector<Decoder> registerDecoders() {
  using std::bind_front;
  std::vector<Decoder> decoders{
      registerDecoder("pnot", decodePredicateNot),
      registerDecoder("vdup", decodeDuplicate),
      registerDecoder("vsel", decodeRegisterSelect),
      registerDecoder("psel", decodeRegisterSelect),
      registerDecoder("vmull", decodeWideProduct),
      registerDecoder("vaddc", bind_front(decodeCarryingSum, false, false)),
      registerDecoder("vaddcs", bind_front(decodeCarryingSum, false, true)),
      registerDecoder("vsubc", bind_front(decodeCarryingSum, true, false)),
      registerDecoder("vsubcs", bind_front(decodeCarryingSum, true, true)),
      registerDecoder("vtrc", decodeRoundToWhole),
      registerDecoder("vexpdif", decodeExpOfDifference),
      registerDecoder("vmulscvt", decodeScaleAndNarrow),
      registerDecoder("vcadd", bind_front(decodeRegisterReduction, Reduction::Sum, Group::Register)),
      registerDecoder("vcmax", bind_front(decodeRegisterReduction, Reduction::Max, Group::Register)),
      registerDecoder("vcmin", bind_front(decodeRegisterReduction, Reduction::Min, Group::Register)),
      registerDecoder("vcgadd", bind_front(decodeRegisterReduction, Reduction::Sum, Group::Block)),
      registerDecoder("vcgmax", bind_front(decodeRegisterReduction, Reduction::Max, Group::Block)),
      registerDecoder("vcgmin", bind_front(decodeRegisterReduction, Reduction::Min, Group::Block)),
      registerDecoder("vcpadd", bind_front(decodeRegisterReduction, Reduction::Sum, Group::Pair)),
      registerDecoder("vintlv", bind_front(decodeShuffle, simd::interleave, std::nullopt)),
      registerDecoder("vdintlv", bind_front(decodeShuffle, simd::deinterleave, std::nullopt)),
      registerDecoder("vpack", bind_front(decodePack, false)),
      registerDecoder("ppack", bind_front(decodePack, true)),
      registerDecoder("vunpack", decodeUnpack),
      registerDecoder("punpack", decodeUnpack),
      registerDecoder("vselr", decodePermute),
      registerDecoder("vci", decodeRamp),
      registerDecoder("vsqz", decodeSqueeze),
      registerDecoder("vusqz", decodeUnsqueeze),
      registerDecoder("movvp", decodePredicateOfBits)};
  for (const RegisterRow& row : kRegisterArithmetic) {
    decoders.push_back(registerDecoder(row.name, bind_front(decodeRegisterArithmetic, row)));
  }
  for (const char* name : {"vcvt", "vcvt_f162s4", "vcvt_s162s4", "vcvt_s42bf16", "vcvt_s42f16", "vcvt_s42s16"}) {
    decoders.push_back(registerDecoder(name, decodeRegisterConversion));
  }
  for (const auto& [suffix, comparison] : kComparisons) {
    for (const std::string stem : {"vcmp", "vcmps"}) {
      decoders.push_back(registerDecoder(stem + suffix, bind_front(decodeRegisterCompare, comparison)));
    }
  }
  for (const DataType type : {DataType::Uint8, DataType::Uint16, DataType::Uint32}) {
    const std::string width = fmt::format("_b{}", bitsOf(type));
    decoders.insert(decoders.end(),
                    {registerDecoder("pset" + width, bind_front(decodePattern, type)),
                     registerDecoder("plt" + width, bind_front(decodeCountdown, type)),
                     registerDecoder("movp" + width, bind_front(decodePredicateOfMask, type)),
                     registerDecoder("pintlv" + width, bind_front(decodeShuffle, simd::interleave, type)),
                     registerDecoder("pdintlv" + width, bind_front(decodeShuffle, simd::deinterleave, type))});
  }
  return decoders;
}

}  // namespace kfcheck::kernel
