// The reductions of chip 2201. They throw CubeFault.
#pragma once

#include "model/vector/arithmetic.h"
#include "model/vector/selection.h"

namespace kfcheck::simd {

/// Where the results go. The stride counts the results of a whole repeat.
struct ResultPlace {
  int64_t offset = 0;
  int64_t stride = 1;
};

/// One result for each group of so many lanes. A group with no selected lane leaves its place as it was.
void reduceGroups(CubeState& state, Reduction reduction, ResultPlace to, const Operand& from,
                  const Selection& selection, size_t groupLanes, bool saturates);

/// In the order of the compiler's Order_t.
enum class ExtremeLayout : uint8_t { ValueThenIndex, IndexThenValue, Value, Index };

/// Stores the extreme of each repeat. Returns that of all repeats: its bits, and from bit 32 its index.
uint64_t findExtremes(CubeState& state, Reduction extreme, ResultPlace to, const Operand& from,
                      const Selection& selection, ExtremeLayout layout);

/// The bits of the sum of all repeats.
uint64_t accumulate(CubeState& state, const Operand& from, const Selection& selection, bool saturates);

}  // namespace kfcheck::simd
