#include "model/cube/operand_checks.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool mayTouch(const CubeState& state, Space space) {
  if (space == Space::Ub) {
    return state.core() != CoreId::Aic || state.is3510();
  }
  return space == Space::Gm || state.core() == CoreId::Aic || (space == Space::L1 && state.is3510());
}

bool piecesOverlap(const Walk& walk) {
  const auto [small, large] = std::minmax(walk.outer, walk.inner, [](Stride left, Stride right) {
    return std::pair(left.count > 1, left.bytes) < std::pair(right.count > 1, right.bytes);
  });
  if (small.count > 1 && small.bytes < walk.pieceBytes) {
    return true;
  }
  // The strides may interleave. Each step of the large one must then stay clear of the nearest small ones.
  for (int64_t step = 1; step < large.count && step * large.bytes < small.reach() + walk.pieceBytes; ++step) {
    const int64_t past = small.count > 1 ? step * large.bytes % small.bytes : 0;
    if (past < walk.pieceBytes || small.bytes - past < walk.pieceBytes) {
      return true;
    }
  }
  return false;
}

}  // namespace

void requireChip(const CubeState& state, Chip chip, std::string_view feature) {
  if (state.chip() != chip) {
    refuse(CubeFault::Kind::Unsupported, feature, feature, " is unsupported on chip ", profile(state.chip()).name);
  }
}

void requirePath(const CubeState& state, const CubeOperand& to, const CubeOperand& from, bool exists) {
  if (!exists) {
    refuse(CubeFault::Kind::Path, name(to.space()), "this form has no path from ", name(from.space()), " to ",
           name(to.space()), " on chip ", profile(state.chip()).name);
  }
}

void requireType(const CubeState& state, const CubeOperand& operand, bool supported, std::string_view use) {
  if (!supported || (isMinifloat(operand.type) && !state.is3510())) {
    refuse(CubeFault::Kind::Type, name(operand.type), name(operand.type), " in ", name(operand.space()),
           " is not a type for ", use, " on chip ", profile(state.chip()).name);
  }
}

void requireSameWidth(const CubeOperand& to, const CubeOperand& from) {
  if (to.bits() != from.bits()) {
    refuse(CubeFault::Kind::Type, name(to.type), "the source is ", name(from.type), " and the destination is ",
           name(to.type), ", but nothing is converted");
  }
}

void requireAligned(const CubeOperand& operand, int64_t bytes) {
  if ((operand.offset & (bytes - 1)) != 0) {
    refuse(CubeFault::Kind::Alignment, name(operand.space()), "the operand starts at byte ", operand.offset, " of ",
           name(operand.space()), ", which is not a multiple of ", bytes);
  }
}

void requireDisjoint(const Walk& walk, std::string_view fields) {
  if (piecesOverlap(walk)) {
    refuse(CubeFault::Kind::Overlap, fields, "parts of the destination overlap; see ", fields);
  }
}

ByteWindow checkedWindow(const CubeState& state, const CubeOperand& operand, Footprint footprint) {
  const Space space = operand.space();
  if (!mayTouch(state, space)) {
    refuse(CubeFault::Kind::WrongCore, name(space), name(state.core()), " cannot address ", name(space), " on chip ",
           profile(state.chip()).name);
  }
  requireAligned(operand, alignmentOf(space));
  const Footprint touched{operand.offset + footprint.begin, operand.offset + footprint.end};
  if (space != Space::Gm && !Footprint{0, operand.buffer->size()}.contains(touched)) {
    refuse(CubeFault::Kind::Bounds, name(space), "the access spans bytes ", touched.begin, " to ", touched.end, " of ",
           name(space), ", which has ", operand.buffer->size());
  }
  if (!operand.tensor.contains(touched)) {
    refuse(CubeFault::Kind::Bounds, name(space), "the access spans bytes ", touched.begin - operand.tensor.begin,
           " to ", touched.end - operand.tensor.begin, " of a tensor in ", name(space), " that has ",
           operand.tensor.end - operand.tensor.begin);
  }
  return operand.buffer->open(operand.offset, footprint);
}

void requireDefined(const CubeOperand& operand, const ByteWindow& window, int64_t at, int64_t bytes) {
  if (operand.buffer->unwritten().usable) {
    return;
  }
  if (const std::optional<int64_t> missing = window.firstUndefined(at, bytes)) {
    refuse(CubeFault::Kind::Undefined, name(operand.space()), "byte ", operand.offset + *missing, " of ",
           name(operand.space()), " is used, but it is undefined: padding, or never written");
  }
}

void requireSumsDefined(const CubeOperand& operand, const ByteWindow& window, const Walk& fractals, int64_t m,
                        int64_t n) {
  if (operand.buffer->unwritten().usable) {
    return;
  }
  for (int64_t block = 0; block < fractals.inner.count; ++block) {
    const int64_t first = fractals.at(0, block);
    const int64_t bytes = std::min(kFractalSide, n - block * kFractalSide) * kSumBytes;
    if (window.commonMask(first, 2 * m) == kWholeBlock) {
      continue;
    }
    const BlockMask unusedLeft = ~firstBytes(bytes);
    const BlockMask unusedRight = ~firstBytes(std::max<int64_t>(0, bytes - kBlockBytes));
    BlockMask all = kWholeBlock;
    for (int64_t at = first; at < first + m * kSumRowBytes; at += kSumRowBytes) {
      all &= (window.mask(at) | unusedLeft) & (window.mask(at + kBlockBytes) | unusedRight);
    }
    for (int64_t row = 0; all != kWholeBlock && row < m; ++row) {
      requireDefined(operand, window, first + row * kSumRowBytes, bytes);
    }
  }
}

void requireUnwatched(const CubeState& state, const CubeOperand& operand, const Walk& walk, WatchedAccess access) {
  if (operand.space() != Space::Ub) {
    return;
  }
  for (const WatchParams& watch : state.registers.watches) {
    for (int64_t i = 0; watch.isEnable != 0 && watch.*access != 0 && i < walk.outer.count * walk.inner.count; ++i) {
      const int64_t begin = operand.offset + walk.at(i / walk.inner.count, i % walk.inner.count);
      const int64_t block = std::max(begin / kBlockBytes, watch.startAddr + 1);
      if (block <= std::min(watch.endAddr, (begin + walk.pieceBytes - 1) / kBlockBytes)) {
        refuse(CubeFault::Kind::Watchpoint, "UB", "the access to block ", block, " of UB trips watchpoint ",
               watch.enableBit);
      }
    }
  }
}

void passUnitFlag(CubeState& state, const CubeOperand& sums, const Walk& fractals, int64_t flag, bool waitsForFull) {
  if (flag == 1) {
    refuse(CubeFault::Kind::Range, "unitFlag", "unitFlag is 1; it must be 0, 2 or 3");
  }
  if (flag == 0 && state.registers.full.none()) {
    return;
  }
  std::bitset<512> blocks;
  for (int64_t column = 0; column < fractals.inner.count; ++column) {
    const int64_t begin = sums.offset + fractals.at(0, column);
    const int64_t end = std::min(begin + fractals.outer.count * kSumFractalBytes, sums.buffer->size());
    for (int64_t at = begin; at < end; at += kFractalBytes) {
      blocks.set(static_cast<size_t>(at / kFractalBytes));
    }
  }
  const std::bitset<512> full = blocks & state.registers.full;
  if (flag == 0 && full.any()) {
    refuse(CubeFault::Kind::UnitFlag, "unitFlag", "unitFlag is 0, but an Mmad with unitFlag 3 has marked these sums");
  }
  if (flag != 0 && (waitsForFull ? full != blocks : full.any())) {
    refuse(CubeFault::Kind::UnitFlag, "unitFlag", "with unitFlag ", flag, " it waits for ever: no ",
           waitsForFull ? "Mmad with unitFlag 3 has filled" : "Fixpipe with unitFlag 3 has emptied", " these sums");
  }
  if (flag == 3) {
    state.registers.full ^= blocks;
  }
}

}  // namespace kfcheck
