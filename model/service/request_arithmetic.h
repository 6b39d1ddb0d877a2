// What the service computes from a request. Freestanding: the proofs compile it too.
#pragma once

#include "model/matmul/batch_addressing.h"

namespace kfcheck {

constexpr int64_t blockElements(const Tiling& tiling) { return int64_t{tiling.singleCoreM} * tiling.singleCoreN; }

/// Where the engine's view for tile number `index` of a run starts, in elements.
constexpr int64_t tileOrigin(const Tiling& tiling, const MatmulConfig& config, bool sequential, uint64_t index) {
  return sequential ? cappedProduct(static_cast<int64_t>(index), tileElements(tiling, config)) : 0;
}

constexpr Range viewedBytes(ElementType type, Address tensor, int64_t origin, int64_t elements) {
  return {tensor + bytesOf(type, origin), bytesOf(type, elements)};
}

/// Each early result has its own event. One more, after the last, stands for all the rest.
constexpr bool signalsProgress(uint64_t done, bool afterLast, uint64_t window) { return (done >= window) == afterLast; }

}  // namespace kfcheck
