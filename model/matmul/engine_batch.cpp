// The engine's batch call: several whole products, with no cursor kept between calls.
#include "model/matmul/batch_addressing.h"
#include "model/matmul/engine.h"

namespace kfcheck {

void Engine::iterateBatch(TensorView destination, const BatchOptions& options) {
  cube_.core.yield();
  if (!readyToCompute() || !readyForBatch()) {
    return;
  }
  cube_.signals.batching(*this, destination, options);
  takeBuffers();

  const BatchCounts counts = batchCounts();
  const int64_t summed = productsPerOutput(*settings_.tiling);
  const WriteMode mode{summed > 1 ? Atomic::Add : options.write.atomic, options.write.sequential};
  const TileGrid tiles = grid();
  for (int64_t p = 0; p < counts.products(); ++p) {
    const int64_t output = p / summed;
    Product product{batchInput(Role::A, counts, options.strides.a, p),
                    batchInput(Role::B, counts, options.strides.b, p), std::nullopt};
    if (settings_.bias && p % summed == 0) {
      product.biasOrigin = signature_.config.isBiasBatch ? output * settings_.tiling->singleCoreN : 0;
    }
    for (int64_t i = 0; i < tiles.count(); ++i) {
      compute(product, tiles.at(i), false);
      write(destination, batchOutput(output), tiles.at(i), mode);
    }
  }
  cube_.signals.resultIssued(*this);
}

bool Engine::readyForBatch() {
  const Tiling& tiling = *settings_.tiling;
  const BatchCounts counts = batchCounts();
  if (counts.a <= 0 || counts.b <= 0 || !hasPositiveAxes(tiling) || !Shape::of(tiling).positive()) {
    return report(Misuse::BadBatch);
  }
  if ((settings_.bias || signature_.config.batchMode == BatchMode::LessThanL1) && counts.products() > tiling.BatchNum) {
    report(Misuse::BatchTooLarge);
  }
  return true;
}

BatchCounts Engine::batchCounts() const {
  const Tiling& tiling = *settings_.tiling;
  switch (signature_.config.batchMode) {
    case BatchMode::LessThanL1:
      return settings_.batch.value_or(BatchCounts{tiling.BatchNum, tiling.BatchNum});
    case BatchMode::LargerThanL1:
      return settings_.batch.value_or(BatchCounts{tiling.ALayoutInfoB, tiling.BLayoutInfoB});
    default:
      return settings_.batch.value_or(BatchCounts{});
  }
}

Engine::Matrix Engine::batchInput(Role role, BatchCounts counts, uint32_t stride, int64_t product) {
  const OperandType type = signature_.operand(role);
  const bool transposed = input(role).transposed;
  const Axes own = Axes::of(*settings_.tiling, role);
  const Axes other = Axes::of(*settings_.tiling, role == Role::A ? Role::B : Role::A);
  const int64_t index =
      broadcastIndex(type.layout, own, other, role == Role::A ? counts.a : counts.b, counts.products(), product);
  const StoredExtent extent = storedExtent(role, settings_.shape, transposed);

  Storage storage = storageOf(type, extent);
  int64_t step = extent.rows * extent.columns;
  if (type.isNzInput()) {
    step = roundUp(extent.rows, kFractalSide) * roundUp(extent.columns, elementsPerBlock(type.element));
  } else if (signature_.config.batchMode == BatchMode::SingleLargerThanL1) {
    storage = inputStorage(role, type, settings_.shape, settings_.org, transposed);
  } else {
    if (interleavesMatrices(type.layout)) {
      storage = Storage::rowMajor(interleavedPitch(type.layout, own));
      step = extent.columns;
    }
    step = stride != 0 ? stride : step;
  }
  return {cappedProduct(index, step), storage};
}

// Outputs are spaced by the tiling's single-core shape, whatever the tail.
Engine::Matrix Engine::batchOutput(int64_t output) const {
  const Tiling& tiling = *settings_.tiling;
  const OperandType type = signature_.c;
  const int64_t columns = paddedColumns(type, tiling.singleCoreN);
  if (interleavesMatrices(type.layout)) {
    return {output * columns, Storage::rowMajor(interleavedPitch(type.layout, paddedOutputAxes(type, tiling)))};
  }
  return {cappedProduct(output, tiling.singleCoreM * columns), outputStorage(type, settings_.org)};
}

}  // namespace kfcheck
