// Transposes of fractals.
#pragma once

#include "model/cube/buffer.h"

namespace kfcheck {

/// The fractals that make up a square matrix: one above the other, or side by side for 32-bit elements.
struct Square {
  ByteWindow window;
  int64_t first = 0;
  /// Bytes from one fractal to the next.
  int64_t pitch = 0;
};

void transposeSquare(const Square& to, const Square& from, int64_t bits);

/// Turns 16 rows of C0 elements into C0 rows of 16.
void transposeFractal(std::byte* to, const std::byte* from, int64_t bits);

}  // namespace kfcheck
