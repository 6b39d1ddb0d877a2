// The instructions that move data within UB and change none of it. They throw CubeFault.
#pragma once

#include <variant>

#include "model/vector/selection.h"

namespace kfcheck::simd {

/// With a mask that counts, the count is of each repeat, and may go beyond eight blocks.
void copyRepeats(CubeState& state, const Operand& to, const Operand& from, const VectorMask& mask, int64_t repeats);

/// Each repeat takes the next eight elements, and fills a block with each.
void broadcastToBlocks(CubeState& state, const Operand& to, int64_t from, int64_t repeats);

/// `offsets` is where a uint32 for each lane says how many bytes after `base` its element is.
void gatherElements(CubeState& state, const Operand& to, int64_t base, int64_t offsets, const Selection& selection);
/// The same with an offset for each block.
void gatherBlocks(CubeState& state, const Operand& to, int64_t base, int64_t offsets, int64_t repeats);

/// Keeps the elements `first`, `first + step` and so on.
struct EveryNth {
  size_t step = 1;
  size_t first = 0;
};
/// Or those whose bit is set in an operand.
using KeptElements = std::variant<EveryNth, Operand>;

/// Packs what is kept of `count` elements of each repeat. Returns how many that is.
int64_t compress(CubeState& state, int64_t to, const Operand& from, const KeptElements& kept, int64_t count,
                 int64_t repeats);

/// Sixteen blocks anywhere in UB, which all move on by the same stride.
struct BlockList {
  std::array<int64_t, 16> offsets{};
  int64_t repeatStride = 0;
  /// Elements of one byte use only half of each block.
  bool upperHalves = false;

  static BlockList consecutive(int64_t offset);
};

/// Takes the source's blocks as rows, and stores the columns one after another.
void transposeBlocks(CubeState& state, DataType type, const BlockList& to, const BlockList& from, int64_t repeats);

}  // namespace kfcheck::simd
