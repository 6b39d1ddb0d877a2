// Where each instruction reads and writes, given parameters that are in range.
// Freestanding: the proof obligations compile it too.
#pragma once

#include "model/cube/data_type.h"
#include "model/cube/params.h"

namespace kfcheck {

/// Bytes from an operand's start. A backward walk may begin before it.
struct Footprint {
  int64_t begin = 0;
  int64_t end = 0;

  [[nodiscard]] constexpr bool contains(Footprint inner) const { return begin <= inner.begin && inner.end <= end; }
};

struct Stride {
  int64_t count = 1;
  int64_t bytes = 0;

  [[nodiscard]] constexpr int64_t reach() const { return (count - 1) * bytes; }
};

/// A grid of equal pieces. Only the outer stride can be negative.
struct Walk {
  int64_t origin = 0;
  Stride outer;
  Stride inner;
  int64_t pieceBytes = kFractalBytes;

  static constexpr Walk run(int64_t bytes) { return {0, {}, {}, bytes}; }
  [[nodiscard]] constexpr bool empty() const { return outer.count == 0 || inner.count == 0 || pieceBytes == 0; }
  [[nodiscard]] constexpr int64_t at(int64_t i, int64_t j = 0) const {
    return origin + i * outer.bytes + j * inner.bytes;
  }
  /// Of a walk that is not empty.
  [[nodiscard]] constexpr Footprint footprint() const {
    const int64_t length = inner.reach() + pieceBytes;
    return outer.bytes < 0 ? Footprint{origin + outer.reach(), origin + length}
                           : Footprint{origin, origin + outer.reach() + length};
  }
};

struct Route {
  Walk from;
  Walk to;
};

constexpr Stride fractalStride(int64_t count, int64_t fractals) { return {count, fractals * kFractalBytes}; }

/// Transposes work on squares of this many fractals.
constexpr int64_t fractalsPerSquare(int64_t bits) { return bits == 4 ? 4 : (bits == 16 ? 1 : 2); }

constexpr Route routeOf(const Load2dParams& p) {
  return {{p.startIndex * kFractalBytes, fractalStride(p.repeatTimes, p.addrMode != 0 ? -p.srcStride : p.srcStride)},
          {0, fractalStride(p.repeatTimes, p.dstGap + 1)}};
}

/// The outer strides go along K. A transposed destination has as many fractals, in another shape.
constexpr Route routeOf(const Load2dV2Params& p, int64_t bits) {
  // Beyond every memory, and small enough to count in bytes.
  constexpr int64_t kFarFractal = int64_t{1} << 44;
  const int64_t skipped = p.kStartPosition * (p.srcStride < 0 ? -p.srcStride : p.srcStride);
  const int64_t first = (skipped < kFarFractal ? skipped : kFarFractal) + p.mStartPosition;
  const int64_t blocks = p.ifTranspose != 0 ? p.mStep * bits / 16 : p.kStep;
  const int64_t rows = p.ifTranspose != 0 ? p.kStep * 16 / bits : p.mStep;
  return {{first * kFractalBytes, fractalStride(p.kStep, p.srcStride), fractalStride(p.mStep, 1)},
          {0, fractalStride(blocks, p.dstStride), fractalStride(rows, 1)}};
}

constexpr Route routeOf(const LoadMxParams& p) {
  const int64_t first = p.xStartPosition * p.srcStride + p.yStartPosition;
  return {{first * kBlockBytes, {p.xStep, p.srcStride * kBlockBytes}, {}, p.yStep * kBlockBytes},
          {0, {p.xStep, p.dstStride * kBlockBytes}, {}, p.yStep * kBlockBytes}};
}

/// `unit` is what startIndex and srcStride count, in fractals. The inner strides go through one square.
constexpr Route transposeRoute(const TransposeParams& p, int64_t bits, int64_t unit, int64_t srcFracGap) {
  const int64_t square = fractalsPerSquare(bits);
  const int64_t step = p.addrMode != 0 ? -p.srcStride : p.srcStride;
  return {{p.startIndex * unit * kFractalBytes, fractalStride(p.repeatTimes, step * unit),
           fractalStride(square, srcFracGap + 1)},
          {0, fractalStride(p.repeatTimes, p.dstGap + 1), fractalStride(square, p.dstFracGap + 1)}};
}
constexpr Route routeOf(const TransposeParams& p, int64_t bits) {
  return transposeRoute(p, bits, fractalsPerSquare(bits), 0);
}
constexpr Route routeOf(const TransposeV2Params& p, int64_t bits) { return transposeRoute(p, bits, 1, p.srcFracGap); }

constexpr Route routeOf(const BurstParams& p) {
  return {{0, {p.blockCount, (p.blockLen + p.srcStride) * kBlockBytes}, {}, p.blockLen * kBlockBytes},
          {0, {p.blockCount, (p.blockLen + p.dstStride) * kBlockBytes}, {}, p.blockLen * kBlockBytes}};
}

/// Of one matrix. The outer strides go down its rows.
constexpr Route routeOf(const NdToNzParams& p, int64_t bits, int64_t matrix) {
  const int64_t rowBytes = p.dValue * bits / 8;
  return {{matrix * p.srcNdMatrixStride * bits / 8, {p.nValue, p.srcDValue * bits / 8}, {}, rowBytes},
          {matrix * p.dstNzMatrixStride * bits / 8,
           {p.nValue, p.dstNzNStride * kBlockBytes},
           {ceilDiv(rowBytes, kBlockBytes), p.dstNzC0Stride * kBlockBytes},
           kBlockBytes}};
}

constexpr Walk walkOf(const FillParams& p, int64_t blockBytes) {
  return {0, {p.repeatTimes, (p.blockNum + p.dstGap) * blockBytes}, {}, p.blockNum * blockBytes};
}

/// The fractals of an input in L0. The outer stride goes along M or N, and the inner one along K.
constexpr Walk zzFractals(int64_t rowBlocks, int64_t kBlocks, int64_t kBlocksStored) {
  return {0, fractalStride(rowBlocks, kBlocksStored), fractalStride(kBlocks, 1)};
}
constexpr Walk nzFractals(int64_t rowBlocks, int64_t kBlocks, int64_t rowBlocksStored) {
  return {0, fractalStride(rowBlocks, 1), fractalStride(kBlocks, rowBlocksStored)};
}

/// The fractals of sums in L0C. The outer stride goes along M, and the inner one along N.
constexpr Walk sumFractals(int64_t m, int64_t n, int64_t rowsStored) {
  return {0, {fractalsFor(m), kSumFractalBytes}, {fractalsFor(n), rowsStored * kSumRowBytes}, kSumFractalBytes};
}

struct MmadWalks {
  Walk a, b, c;
  /// Then A is a plain run of elements, and each piece of its walk is one block.
  bool gemv = false;
};

constexpr MmadWalks walksOf(const MmadParams& p, int64_t bits, bool aIsZz) {
  const int64_t kBlocks = ceilDiv(p.k * bits, 8 * kBlockBytes);
  const int64_t mBlocks = fractalsFor(p.m);
  const int64_t nBlocks = fractalsFor(p.n);
  const Walk b = nzFractals(nBlocks, kBlocks, nBlocks);
  const Walk c = sumFractals(p.m, p.n, mBlocks * kFractalSide);
  if (p.m == 1 && p.disableGemv == 0) {
    return {{0, {}, {kBlocks, kBlockBytes}, kBlockBytes}, b, c, true};
  }
  const int64_t stored = p.kDirectionAlign != 0 && bits == 32 ? 2 * fractalsFor(p.k) : kBlocks;
  return {aIsZz ? zzFractals(mBlocks, kBlocks, stored) : nzFractals(mBlocks, kBlocks, mBlocks), b, c, false};
}

/// How Fixpipe lays out its result. Split Nz has column blocks of eight floats.
enum class OutputLayout : uint8_t { Nd, Dn, Nz, SplitNz };

/// A matrix of sums in L0C, and its place in the output.
struct OutputShape {
  int64_t m = 0, n = 0;
  /// Rows from one column block of L0C to the next.
  int64_t srcStride = 0;
  /// Elements from one ND row, DN column or Nz column block to the next.
  int64_t dstStride = 0;
  OutputLayout layout = OutputLayout::Nd;
};

/// The columns of a block of Nz output. Two fractals of 8-bit elements go out as one.
constexpr int64_t outputBlockColumns(OutputLayout layout, int64_t elementBytes) {
  if (layout == OutputLayout::SplitNz) {
    return kFractalSide / 2;
  }
  return elementBytes == 1 ? 2 * kFractalSide : kFractalSide;
}

constexpr OutputShape shapeOf(const FixpipeParams& p, int64_t elementBytes) {
  const int64_t rows = roundUp(p.m, kFractalSide);
  const int64_t packed = p.nz != 0 ? rows * outputBlockColumns(OutputLayout::Nz, elementBytes) : p.n;
  return {p.m, p.n, p.srcStride != 0 ? p.srcStride : rows, p.dstStride != 0 ? p.dstStride : packed,
          p.nz != 0 ? OutputLayout::Nz : OutputLayout::Nd};
}

/// The destination's pieces are whole ND rows, whole DN columns, or rows of Nz column blocks.
constexpr Route routeOf(const OutputShape& p, int64_t elementBytes) {
  const Walk from = sumFractals(p.m, p.n, p.srcStride);
  const int64_t stride = p.dstStride * elementBytes;
  if (p.layout == OutputLayout::Nd) {
    return {from, {0, {p.m, stride}, {}, p.n * elementBytes}};
  }
  if (p.layout == OutputLayout::Dn) {
    return {from, {0, {p.n, stride}, {}, p.m * elementBytes}};
  }
  const int64_t width = outputBlockColumns(p.layout, elementBytes);
  return {from, {0, {p.m, width * elementBytes}, {ceilDiv(p.n, width), stride}, width * elementBytes}};
}
constexpr Route routeOf(const FixpipeParams& p, int64_t elementBytes) {
  return routeOf(shapeOf(p, elementBytes), elementBytes);
}

}  // namespace kfcheck
