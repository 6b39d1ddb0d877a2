#include "model/vector/register_transfers.h"

#include <algorithm>
#include <map>

namespace kfcheck::simd {
namespace {

using Kind = Distribution::Kind;
constexpr DataType kB8 = DataType::Uint8;
constexpr DataType kB16 = DataType::Uint16;
constexpr DataType kB32 = DataType::Uint32;

std::optional<Distribution> numbered(const std::map<uint64_t, Distribution>& table, uint64_t number) {
  const auto found = table.find(number);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

Operand placedAt(int64_t offset, Distribution distribution) {
  return {.type = distribution.element,
          .offset = offset,
          .alignment = std::min(kBlockBytes, static_cast<int64_t>(distribution.bytes()))};
}

ByteSet bytesSelectedBy(const Lanes& predicate, DataType type) {
  return bytesOf(raisedIn(flagsOfLanes(predicate, type)), laneBits(type));
}

std::vector<int64_t> placesOf(const Operand& base, const Lanes& indices, const LaneSet& lanes, size_t unit) {
  std::vector<int64_t> places;
  for (size_t lane = 0; lane < indices.count(); ++lane) {
    if (lanes[lane]) {
      places.push_back(base.offset + static_cast<int64_t>(indices.bitsAt(lane) * unit));
    }
  }
  return places;
}

}  // namespace

size_t Distribution::bytes() const {
  switch (kind) {
    case Kind::Repeated:
    case Kind::Spread:
      return kVectorBytes / factor;
    case Kind::EverySecond:
    case Kind::Alternating:
      return 2 * kVectorBytes;
    case Kind::Block:
      break;
  }
  return kBytesPerBlock;
}

std::optional<Distribution> loadDistribution(uint64_t number) {
  static const std::map<uint64_t, Distribution> kLoads{
      {0, {Kind::Spread, kB8}},        {1, {Kind::Repeated, kB8, 256}},  {2, {Kind::Repeated, kB16, 128}},
      {3, {Kind::Repeated, kB32, 64}}, {6, {Kind::Repeated, kB8, 2}},    {7, {Kind::Repeated, kB16, 2}},
      {8, {Kind::EverySecond, kB8}},   {9, {Kind::EverySecond, kB16}},   {11, {Kind::Alternating, kB8}},
      {12, {Kind::Alternating, kB16}}, {13, {Kind::Spread, kB8, 2}},     {14, {Kind::Spread, kB16, 2}},
      {15, {Kind::Block, kB8}},        {16, {Kind::Repeated, kB16, 16}}, {17, {Kind::Repeated, kB32, 8}},
      {18, {Kind::Spread, kB32, 2}},   {19, {Kind::Alternating, kB32}},  {20, {Kind::Spread, kB8, 4}}};
  return numbered(kLoads, number);
}

std::optional<Distribution> storeDistribution(uint64_t number) {
  static const std::map<uint64_t, Distribution> kStores{
      {0, {Kind::Spread, kB8}},        {1, {Kind::Spread, kB16}},        {2, {Kind::Spread, kB32}},
      {3, {Kind::Repeated, kB8, 256}}, {4, {Kind::Repeated, kB16, 128}}, {5, {Kind::Repeated, kB32, 64}},
      {6, {Kind::Spread, kB8, 2}},     {7, {Kind::Spread, kB16, 2}},     {8, {Kind::Alternating, kB8}},
      {9, {Kind::Alternating, kB16}},  {10, {Kind::Spread, kB32, 2}},    {11, {Kind::Alternating, kB32}},
      {12, {Kind::Spread, kB8, 4}}};
  return numbered(kStores, number);
}

LanePair loadRegisters(CubeState& state, int64_t offset, Distribution distribution) {
  const Selection whole = Selection::counting(static_cast<int64_t>(distribution.bytes()), kVectorBytes);
  const Stream source(state, placedAt(offset, distribution), whole.bytes(8), Use::Read);
  Lanes first = source.load(0);
  switch (distribution.kind) {
    case Kind::Repeated:
      return {repeatEach(first, distribution.factor)};
    case Kind::Spread:
      return {spreadOut(first, distribution.factor)};
    case Kind::EverySecond:
    case Kind::Alternating:
      return deinterleave({first, source.load(1)});
    case Kind::Block:
      break;
  }
  for (size_t lane = kBytesPerBlock; lane < kVectorBytes; ++lane) {
    first.copyLane(lane, first, lane % kBytesPerBlock);
  }
  return {first};
}

void storeRegisters(CubeState& state, int64_t offset, Distribution distribution, const LanePair& sources,
                    const Lanes& predicate) {
  Operand to = placedAt(offset, distribution);
  // Outputs are compared by the type with which they were written.
  if (bitsOf(sources[0].type) == bitsOf(to.type)) {
    to.type = sources[0].type;
  }
  const Lanes first = sources[0].as(to.type);
  if (distribution.kind == Kind::Repeated) {
    return storeBytes(state, offset, first, distribution.bytes(), to.alignment);
  }
  if (distribution.kind == Kind::Alternating) {
    const Stream target(state, to, {2, kEveryByte}, Use::Write);
    const LanePair mixed = interleave({first, sources[1].as(to.type)});
    target.store(0, mixed[0]);
    return target.store(1, mixed[1]);
  }
  const LaneSet lanes = raisedIn(takeEvery(predicate, distribution.factor * laneBytes(to.type)));
  Stream(state, to, {1, bytesOf(lanes, laneBits(to.type))}, Use::Write).store(0, takeEvery(first, distribution.factor));
}

Lanes loadBlocks(CubeState& state, const Operand& from, const Lanes& predicate) {
  ByteSet blocks = bytesSelectedBy(predicate, from.type);
  std::replace_if(
      blocks.begin(), blocks.end(), [](BlockMask mask) { return mask != 0; }, kWholeBlock);
  return Stream(state, from, {1, blocks}, Use::Read).load();
}

void storeBlocks(CubeState& state, const Operand& to, const Lanes& source, const Lanes& predicate) {
  Stream(state, to, {1, bytesSelectedBy(predicate, to.type)}, Use::Write).store(0, source);
}

Lanes gatherLanes(CubeState& state, DataType type, const Operand& base, const Lanes& indices, const Lanes& predicate) {
  const size_t bytes = laneBytes(base.type);
  const LaneSet lanes = raisedIn(flagsOfLanes(predicate, indices.type));
  const std::vector<int64_t> places = placesOf(base, indices, lanes, bytes);
  const ByteWindow ub = openScattered(state, base.type, places, static_cast<int64_t>(bytes), Use::Read);
  Lanes result{indices.type};
  for (size_t lane = 0, next = 0; lane < indices.count(); ++lane) {
    if (lanes[lane]) {
      readInto(result, lane * laneBytes(indices.type), ub, places[next++], bytes);
      result.setDefined(lane, result.isDefined(lane) && indices.isDefined(lane));
    }
  }
  return result.as(type);
}

Lanes gatherRegisterBlocks(CubeState& state, const Operand& base, const Lanes& offsets, const Lanes& predicate) {
  const LaneSet blocks = raisedIn(flagsOfLanes(predicate, offsets.type)) & firstLanes(kVectorBlocks);
  const std::vector<int64_t> places = placesOf(base, offsets, blocks, 1);
  const ByteWindow ub = openScattered(state, base.type, places, kBlockBytes, Use::Read);
  Lanes result{base.type};
  for (size_t block = 0, next = 0; block < kVectorBlocks; ++block) {
    if (blocks[block]) {
      readInto(result, block * kBytesPerBlock, ub, places[next++], kBytesPerBlock);
      result.defined[block] &= offsets.isDefined(block) ? kWholeBlock : 0;
    }
  }
  return result;
}

void scatterLanes(CubeState& state, const Operand& base, const Lanes& source, const Lanes& indices,
                  const Lanes& predicate) {
  const size_t bytes = laneBytes(base.type);
  const LaneSet lanes = raisedIn(flagsOfLanes(predicate, indices.type));
  const std::vector<int64_t> places = placesOf(base, indices, lanes, bytes);
  const ByteWindow ub = openScattered(state, base.type, places, static_cast<int64_t>(bytes), Use::Write);
  for (size_t lane = 0, next = 0; lane < indices.count(); ++lane) {
    if (lanes[lane]) {
      writeFrom(source, lane * laneBytes(indices.type), ub, places[next++], bytes);
    }
  }
}

}  // namespace kfcheck::simd
