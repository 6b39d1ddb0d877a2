// Which lanes an instruction of chip 2201 works on.
#pragma once

#include "model/vector/stream.h"

namespace kfcheck::simd {

struct Selection {
  int64_t repeats = 0;
  /// The lanes of one repeat: 256 bytes of the instruction's widest type.
  size_t width = 0;
  LaneSet each;
  /// In place of `each`, for the last repeat.
  LaneSet last = each;

  /// So many lanes in all.
  static Selection counting(int64_t count, size_t width) {
    const int64_t repeats = ceilDiv(count, static_cast<int64_t>(width));
    return {repeats, width, firstLanes(width),
            firstLanes(static_cast<size_t>(count - (repeats - 1) * static_cast<int64_t>(width)))};
  }

  [[nodiscard]] const LaneSet& in(int64_t repeat) const { return repeat + 1 == repeats ? last : each; }
  /// In an operand whose lanes have so many bits.
  [[nodiscard]] ByteSelection bytes(size_t bits) const { return {repeats, bytesOf(each, bits), bytesOf(last, bits)}; }
  [[nodiscard]] Stream open(CubeState& state, const Operand& operand, Use use) const {
    return {state, operand, bytes(laneBits(operand.type)), use};
  }
};

struct VectorMask {
  uint64_t low = ~uint64_t{0};
  uint64_t high = ~uint64_t{0};
  /// Then `low` is a number of lanes in all, and an instruction's own number of repeats is ignored.
  bool counts = false;

  [[nodiscard]] int64_t count() const { return static_cast<uint32_t>(low); }
  [[nodiscard]] LaneSet lanes() const { return LaneSet(high) << 64 | LaneSet(low); }
  [[nodiscard]] Selection select(int64_t repeats, size_t width) const {
    if (counts) {
      return Selection::counting(count(), width);
    }
    const LaneSet selected = lanes() & firstLanes(width);
    return {selected.any() ? repeats : 0, width, selected};
  }
};

}  // namespace kfcheck::simd
