#include "model/vector/reductions.h"

#include <algorithm>

#include "model/vector/convert.h"

namespace kfcheck::simd {
namespace {

Operand resultsAt(ResultPlace place, DataType type, size_t bytesPerRepeat) {
  const auto bytes = static_cast<int64_t>(bytesPerRepeat);
  return {type, place.offset, kBlockBytes, place.stride * bytes, std::min(bytes, kBlockBytes)};
}

LaneSet groupsWithAny(const LaneSet& lanes, size_t groupLanes) {
  LaneSet groups;
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    if (lanes[lane]) {
      groups.set(lane / groupLanes);
    }
  }
  return groups;
}

size_t bytesOfExtreme(DataType type, ExtremeLayout layout) {
  if (layout == ExtremeLayout::Index) {
    return sizeof(uint32_t);
  }
  return layout == ExtremeLayout::Value ? laneBytes(type) : 2 * laneBytes(type);
}

Lanes laidOut(const Reduced& extreme, DataType type, ExtremeLayout layout) {
  Lanes result{layout == ExtremeLayout::Index ? DataType::Uint32 : type};
  const bool indexIsFirst = layout == ExtremeLayout::IndexThenValue || layout == ExtremeLayout::Index;
  result.set(indexIsFirst ? 0 : 1, extreme.lane, extreme.isDefined);
  result.set(indexIsFirst ? 1 : 0, encode(type, extreme.value), extreme.isDefined);
  return result;
}

}  // namespace

void reduceGroups(CubeState& state, Reduction reduction, ResultPlace to, const Operand& from,
                  const Selection& selection, size_t groupLanes, bool saturates) {
  const size_t groups = selection.width / groupLanes;
  const Selection results{selection.repeats, groups, groupsWithAny(selection.each, groupLanes),
                          groupsWithAny(selection.last, groupLanes)};
  const Stream source = selection.open(state, from, Use::Read);
  const Stream target = results.open(state, resultsAt(to, from.type, groups * laneBytes(from.type)), Use::Write);
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const Lanes values = source.load(repeat);
    Lanes reduced{from.type};
    for (size_t group = 0; group < groups; ++group) {
      const Reduced one = reduce(reduction, values, selection.in(repeat), group * groupLanes, groupLanes, saturates);
      reduced.set(group, encode(from.type, one.value), one.isDefined);
    }
    target.store(repeat, reduced);
  }
}

uint64_t findExtremes(CubeState& state, Reduction extreme, ResultPlace to, const Operand& from,
                      const Selection& selection, ExtremeLayout layout) {
  const size_t bytes = bytesOfExtreme(from.type, layout);
  const Stream source = selection.open(state, from, Use::Read);
  const Stream target(state, resultsAt(to, from.type, bytes), {selection.repeats, leadingBytes(bytes)}, Use::Write);
  Reduced best;
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const Reduced found = reduce(extreme, source.load(repeat), selection.in(repeat), 0, selection.width, false);
    target.store(repeat, laidOut(found, from.type, layout));
    if (repeat == 0 || beats(extreme, found.value, best.value)) {
      best = {found.value, static_cast<size_t>(repeat) * selection.width + found.lane};
    }
  }
  return encode(from.type, best.value) | best.lane << 32;
}

uint64_t accumulate(CubeState& state, const Operand& from, const Selection& selection, bool saturates) {
  const Stream source = selection.open(state, from, Use::Read);
  Lanes total{from.type};
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    const Reduced sum =
        reduce(Reduction::Sum, source.load(repeat), selection.in(repeat), 0, selection.width, saturates);
    total.setBits(0, encode(from.type, valueAt(total, 0) + sum.value, {.saturates = saturates}));
  }
  return total.bitsAt(0);
}

}  // namespace kfcheck::simd
