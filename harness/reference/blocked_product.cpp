#include "harness/reference/blocked_product.h"

#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

// A panel of B stays in the first-level cache while a slab of A, from the second, passes over it.
constexpr int64_t kSlabDepth = 128;
constexpr int64_t kSlabRows = 516;
constexpr int64_t kPanelBytes = 256;
constexpr int64_t kTileRows = 6;

template <class Real>
struct Packed {
  alignas(64) std::array<Real, kSlabDepth * kPanelBytes / sizeof(Real)> panel;
  std::array<Real, kSlabRows * kSlabDepth> slab;
};

/// A tile of D in registers: kTileRows rows of `Count` vectors.
template <class Real, int64_t VectorBytes, int64_t Count>
struct RegisterTile {
  using Vector [[gnu::vector_size(VectorBytes)]] = Real;
  static constexpr int64_t kLanes = VectorBytes / sizeof(Real);
  static constexpr int64_t kWidth = Count * kLanes;

  KFCHECK_INLINE static void fuse(Vector& sum, Real factor, const Vector& other) {
#pragma clang fp contract(on)
    if constexpr (VectorBytes > 16) {
      sum = factor * other + sum;
    } else {
      // Without a fused instruction the contraction above would round twice.
      for (int64_t lane = 0; lane < kLanes; ++lane) {
        sum[lane] = std::fma(factor, other[lane], sum[lane]);
      }
    }
  }

  KFCHECK_INLINE static void add(Real* d, int64_t dStep, const Real* a, const Real* panel, int64_t depth) {
    Vector sums[kTileRows * Count];
#pragma unroll
    for (int64_t i = 0; i < kTileRows * Count; ++i) {
      std::memcpy(&sums[i], d + i / Count * dStep + i % Count * kLanes, VectorBytes);
      __builtin_prefetch(d + (i / Count + kTileRows) * dStep + i % Count * kLanes, 1, 2);
    }
    for (int64_t k = 0; k < depth; ++k) {
#pragma unroll
      for (int64_t i = 0; i < kTileRows * Count; ++i) {
        fuse(sums[i], a[i / Count * kSlabDepth + k], reinterpret_cast<const Vector*>(panel)[k * Count + i % Count]);
      }
    }
#pragma unroll
    for (int64_t i = 0; i < kTileRows * Count; ++i) {
      std::memcpy(d + i / Count * dStep + i % Count * kLanes, &sums[i], VectorBytes);
    }
  }
};

/// Copies a matrix to rows that are `pitch` apart, reading it in the order in which it lies.
template <class Real>
KFCHECK_INLINE inline void pack(Real* to, int64_t pitch, MatrixView<const Real> from) {
  if (from.columnStep == 1) {
    for (int64_t row = 0; row < from.rows; ++row) {
      std::memcpy(to + row * pitch, &from(row, 0), static_cast<size_t>(from.columns) * sizeof(Real));
    }
    return;
  }
  for (int64_t top = 0; top < from.rows; top += 16) {
    for (int64_t column = 0; column < from.columns; ++column) {
      for (int64_t row = top; row < std::min(from.rows, top + 16); ++row) {
        to[row * pitch + column] = from(row, column);
      }
    }
  }
}

template <class Element>
MatrixView<Element> partOf(MatrixView<Element> whole, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  return {&whole(row, column), std::min(rows, whole.rows - row), std::min(columns, whole.columns - column),
          whole.rowStep, whole.columnStep};
}

/// Adds the packed slab times B. The last columns take a narrower tile.
template <class Real, int64_t VectorBytes, int64_t Count>
KFCHECK_INLINE inline void addSlab(MatrixView<Real> d, Packed<Real>& packed, MatrixView<const Real> b, int64_t column) {
  using Tile = RegisterTile<Real, VectorBytes, Count>;
  for (; d.columns - column > Tile::kWidth - Tile::kLanes; column += Tile::kWidth) {
    if (d.columns - column < Tile::kWidth) {
      std::fill_n(packed.panel.begin(), b.rows * Tile::kWidth, 0);
    }
    pack(packed.panel.data(), Tile::kWidth, partOf(b, 0, column, b.rows, Tile::kWidth));
    for (int64_t row = 0; row < d.rows; row += kTileRows) {
      const MatrixView<Real> part = partOf(d, row, column, kTileRows, Tile::kWidth);
      const bool whole = part.rows == kTileRows && part.columns == Tile::kWidth;
      std::array<Real, kTileRows * Tile::kWidth> edge;
      if (!whole) {
        edge.fill(0);
        pack(edge.data(), Tile::kWidth, part.readOnly());
      }
      Tile::add(whole ? part.data : edge.data(), whole ? part.rowStep : Tile::kWidth,
                packed.slab.data() + row * kSlabDepth, packed.panel.data(), b.rows);
      if (!whole) {
        pack(part.data, part.rowStep, {edge.data(), part.rows, part.columns, Tile::kWidth, 1});
      }
    }
  }
  if constexpr (Count > 1) {
    addSlab<Real, VectorBytes, Count - 1>(d, packed, b, column);
  }
}

}  // namespace

template <class Real>
void addProduct(MatrixView<Real> d, MatrixView<const Real> a, MatrixView<const Real> b) {
  if (d.columnStep != 1 && d.rowStep == 1) {
    return addProduct(d.transposed(), b.transposed(), a.transposed());
  }
  static thread_local const auto storage = std::make_unique<Packed<Real>>();
  Packed<Real>& packed = *storage;
  vectorised([&](auto isa) KFCHECK_INLINE {
    constexpr int64_t kVectorBytes = 16 << static_cast<int>(decltype(isa)::value);
    for (int64_t row = 0; row < d.rows && d.columns > 0; row += kSlabRows) {
      for (int64_t k = 0; k < a.columns; k += kSlabDepth) {
        pack(packed.slab.data(), kSlabDepth, partOf(a, row, k, kSlabRows, kSlabDepth));
        addSlab<Real, kVectorBytes, kVectorBytes == 64 ? 4 : 2>(partOf(d, row, 0, kSlabRows, d.columns), packed,
                                                                partOf(b, k, 0, kSlabDepth, b.columns), 0);
      }
    }
  });
}

template void addProduct(MatrixView<float>, MatrixView<const float>, MatrixView<const float>);
template void addProduct(MatrixView<double>, MatrixView<const double>, MatrixView<const double>);

}  // namespace kfcheck
