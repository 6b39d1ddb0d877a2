// The instructions that only write a register.
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {

void setFmatrix(CubeState& state, const FeatureMap& image, FmatrixMode mode) {
  requireInRange(image);
  state.registers.featureMaps[ordinal(mode)] = image;
}

void setLoadDataRepeat(CubeState& state, const RepeatParams& params) {
  requireInRange(params);
  if (params.dstStride != 0) {
    requireChip(state, Chip::Ascend3510, "the dstStride of LoadDataRepeatParam");
  }
  state.registers.repeat = params;
}

void setLoadDataBoundary(CubeState& state, int64_t bytes) {
  const int64_t largest = capacityOf(Space::L1, state.chip());
  if (bytes != 0 && (bytes < 1024 || bytes > largest)) {
    refuse(CubeFault::Kind::Range, "boundary", "the boundary is ", bytes, "; it must be 0, or 1024 to ", largest);
  }
  requireMultiple("boundary", bytes, kBlockBytes);
  state.registers.boundary = bytes;
}

void setAippFunctions(CubeState& state, const ImageSource& source) {
  requireInRange(source.params);
  for (const CubeOperand& plane : {source.pixels, source.chroma.value_or(source.pixels)}) {
    requirePath(state, state.view(state.is3510() ? Space::Ub : Space::L1, plane.type), plane,
                plane.space() == Space::Gm);
    requireType(state, plane, plane.type == DataType::Uint8, "an image");
  }
  state.registers.image = source;
}

void checkLocalMemoryIa(CubeState& state, const WatchParams& params) {
  requireInRange(params);
  state.registers.watches[static_cast<size_t>(params.enableBit)] = params;
}

}  // namespace kfcheck
