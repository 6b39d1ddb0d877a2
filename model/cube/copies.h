// The general forms of the copies among GM and the buffers. Each throws CubeFault if it refuses its operands.
#pragma once

#include "model/cube/atomics.h"
#include "model/cube/cube_state.h"

namespace kfcheck {

/// Runs of bytes. The strides go from the start of one to the start of the next.
struct Bursts {
  int64_t count = 1;
  int64_t bytes = 0;
  int64_t srcStride = 0;
  int64_t dstStride = 0;

  [[nodiscard]] bool empty() const { return count == 0 || bytes == 0; }
  [[nodiscard]] Walk source() const { return {0, {count, srcStride}, {}, bytes}; }
  [[nodiscard]] Walk destination() const { return {0, {count, dstStride}, {}, bytes}; }
};

/// On the chip, each burst starts a block, unless the other side is GM.
void copyBursts(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Bursts& bursts,
                GlobalWrite write = {});

/// What a copy from GM puts before and after each burst. It goes on to the end of the block.
struct BurstPadding {
  enum class Source : uint8_t { Garbage, Value, FirstElement };

  int64_t leftBytes = 0;
  int64_t rightBytes = 0;
  Source source = Source::Garbage;
  /// An element's bits.
  uint32_t value = 0;
};

/// Bursts that lie end to end in the destination are padded as one.
void copyPadded(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Bursts& bursts,
                const BurstPadding& padding);

/// One of the nested loops of a copy from GM to UB, element by element. All fields count elements.
struct ElementLoop {
  int64_t count = 1;
  int64_t srcStride = 0;
  int64_t dstStride = 0;
  int64_t padBefore = 0;
  int64_t padAfter = 0;

  [[nodiscard]] int64_t padded() const { return padBefore + count + padAfter; }
};
/// The innermost comes first.
using ElementLoops = std::array<ElementLoop, 5>;

/// Without a value, the padding repeats the nearest element.
void copyElements(CubeState& state, const CubeOperand& to, const CubeOperand& from, const ElementLoops& loops,
                  std::optional<uint32_t> padValue);

}  // namespace kfcheck
