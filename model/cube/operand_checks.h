// What instructions check before they touch anything. Each function throws CubeFault.
#pragma once

#include "model/cube/cube_state.h"
#include "model/cube/fault.h"

namespace kfcheck {

inline void requireInRange(std::string_view field, int64_t value, int64_t lowest, int64_t highest) {
  if (value < lowest || value > highest) {
    refuse(CubeFault::Kind::Range, field, field, " is ", value, "; its range is ", lowest, " to ", highest);
  }
}

template <class Params>
void requireInRange(const Params& params) {
  Params::fields(
      params, [](auto... field) __attribute__((always_inline)) { requireInRange(field...); });
}

inline void requireMultiple(const char* field, int64_t value, int64_t unit, std::string_view when = "") {
  if (value % unit != 0) {
    refuse(CubeFault::Kind::Range, field, field, " is ", value, "; it must be a multiple of ", unit, when);
  }
}

void requireChip(const CubeState& state, Chip chip, std::string_view feature);
void requirePath(const CubeState& state, const CubeOperand& to, const CubeOperand& from, bool exists);
void requireType(const CubeState& state, const CubeOperand& operand, bool supported, std::string_view use);
void requireSameWidth(const CubeOperand& to, const CubeOperand& from);
void requireAligned(const CubeOperand& operand, int64_t bytes);
/// No two pieces of a destination may share a byte.
void requireDisjoint(const Walk& walk, std::string_view fields);

/// Checks the core, the alignment and the bounds.
ByteWindow checkedWindow(const CubeState& state, const CubeOperand& operand, Footprint footprint);
inline void noteAccess(const CubeState& state, const CubeOperand& operand, const Walk& walk, Use use = Use::Read) {
  if (state.accesses != nullptr) {
    state.accesses->push_back({operand, walk, use});
  }
}
/// Both of those.
inline ByteWindow openOperand(const CubeState& state, const CubeOperand& operand, const Walk& walk,
                              Use use = Use::Read) {
  const ByteWindow window = checkedWindow(state, operand, walk.footprint());
  noteAccess(state, operand, walk, use);
  return window;
}
inline ByteWindow openOperand(const CubeState& state, const CubeOperand& operand, Footprint footprint,
                              Use use = Use::Read) {
  return openOperand(state, operand, Walk{footprint.begin, {}, {}, footprint.end - footprint.begin}, use);
}

/// For bytes whose values are about to matter. Moving unwritten bytes within the chip is no fault, and
/// neither is any use of them if their buffer allows it.
void requireDefined(const CubeOperand& operand, const ByteWindow& window, int64_t at, int64_t bytes);
/// The first m x n sums of L0C.
void requireSumsDefined(const CubeOperand& operand, const ByteWindow& window, const Walk& fractals, int64_t m,
                        int64_t n);

/// The units that a watchpoint tells apart, as the member of WatchParams that selects each.
using WatchedAccess = int64_t WatchParams::*;
void requireUnwatched(const CubeState& state, const CubeOperand& operand, const Walk& walk, WatchedAccess access);

/// Mmad waits for empty blocks of L0C and Fixpipe for full ones. A flag of 3 then flips them.
void passUnitFlag(CubeState& state, const CubeOperand& sums, const Walk& fractals, int64_t flag, bool waitsForFull);

constexpr bool isL0Input(Space space) { return space == Space::L0a || space == Space::L0b; }

}  // namespace kfcheck
