#pragma once

#include "model/cube/data_type.h"

namespace kfcheck {

/// Up to 16 rows of A, times all of B, over a part of K.
struct BandProduct {
  /// No sum of this many products of bytes is too large for a float to hold exactly.
  static constexpr int64_t kDepth = 256;
  /// Floats from one row of `a` to the next. The extra line keeps the rows in different cache sets.
  static constexpr int64_t kPitch = kDepth + 16;

  const float* a;
  /// For each block of 16 columns, `depth` rows of 16.
  const float* b;
  int64_t bBlockFloats;
  /// For each block of 16 columns, a fractal of float sums.
  std::byte* sums;
  int64_t sumBlockBytes;
  /// The kernel may round them up to a multiple of 8.
  int64_t rows;
  int64_t columnBlocks;
  int64_t depth;
};

/// Adds the products to the sums in the order of k, with one rounding each.
void multiplyBand(const BandProduct& product);

}  // namespace kfcheck
