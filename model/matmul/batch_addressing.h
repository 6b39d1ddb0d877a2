// Where the matrices of a batch lie. All results count elements.
#pragma once

#include "model/matmul/addressing.h"

namespace kfcheck {

/// In these layouts a row holds the same row of several matrices.
constexpr bool interleavesMatrices(Layout layout) { return layout == Layout::Bsngd || layout == Layout::Sbngd; }

constexpr int64_t interleavedPitch(Layout layout, Axes axes) {
  const int64_t perBatch = cappedProduct(cappedProduct(axes.n, axes.g), axes.d);
  return layout == Layout::Sbngd ? cappedProduct(axes.b, perBatch) : perBatch;
}

/// The first element of matrix number (b * N + n) * G + g.
constexpr int64_t matrixOrigin(Layout layout, Axes axes, int64_t number) {
  if (layout == Layout::Sbngd) {
    return cappedProduct(number, axes.d);
  }
  if (layout == Layout::Bsngd) {
    const int64_t perBatch = axes.n * axes.g;
    const int64_t batchStart = cappedProduct(number / perBatch * perBatch, axes.s);
    return cappedProduct(batchStart + number % perBatch, axes.d);
  }
  return cappedProduct(number, axes.s * axes.d);
}

/// How many consecutive products add up to one output: the G axis is summed if C lacks it.
constexpr int64_t productsPerOutput(const Tiling& tiling) {
  return tiling.CLayoutInfoG == 1 ? std::max({1, tiling.ALayoutInfoG, tiling.BLayoutInfoG}) : 1;
}

/// The matrix of operand X that product `p` of a call uses. Y is the other operand.
constexpr int64_t broadcastIndex(Layout layout, Axes x, Axes y, int64_t countX, int64_t products, int64_t p) {
  if (layout == Layout::Normal) {
    return p / std::max<int64_t>(1, products / countX);
  }
  if (x.g == 1 && y.g != 1) {
    return p / y.g;
  }
  if (x.n == 1 && y.n != 1) {
    return p % y.g + p / (y.g * y.n) * y.g;
  }
  return x.b == 1 && y.b != 1 ? p % (y.g * y.n) : p;
}

/// The columns that an output matrix occupies, padding included.
constexpr int64_t paddedColumns(OperandType c, int64_t columns) {
  if (c.format == Format::Nz) {
    return roundUp(columns, c.outputFractalWidth());
  }
  const bool padded = c.format == Format::NdAlign || (c.position != Position::Gm && !interleavesMatrices(c.layout));
  return padded ? roundUp(columns, elementsPerBlock(c.element)) : columns;
}

constexpr Axes paddedOutputAxes(OperandType c, const Tiling& tiling) {
  Axes axes = Axes::of(tiling, Role::C);
  axes.d = paddedColumns(c, axes.d);
  return axes;
}

/// Where loop `loop` of an IterateNBatch starts in each operand.
struct LoopOrigins {
  int64_t a, b, c, bias;
};

constexpr LoopOrigins loopOrigins(const Signature& types, const Tiling& tiling, BatchCounts counts, int64_t loop) {
  const int64_t firstOutput = loop * (counts.products() / productsPerOutput(tiling));
  return {.a = matrixOrigin(types.a.layout, Axes::of(tiling, Role::A), loop * counts.a),
          .b = matrixOrigin(types.b.layout, Axes::of(tiling, Role::B), loop * counts.b),
          .c = matrixOrigin(types.c.layout, paddedOutputAxes(types.c, tiling), firstOutput),
          .bias = cappedProduct(firstOutput, tiling.CLayoutInfoS2)};
}

constexpr bool hasPositiveAxes(const Tiling& tiling) {
  return Axes::of(tiling, Role::A).positive() && Axes::of(tiling, Role::B).positive() &&
         Axes::of(tiling, Role::C).positive();
}

}  // namespace kfcheck
