// The tiles of a block, and the order in which Iterate visits them.
#pragma once

#include <algorithm>

#include "model/matmul/settings.h"

namespace kfcheck {

/// A rectangle of C, in elements.
struct Tile {
  int64_t row = 0;
  int64_t column = 0;
  int64_t height = 0;
  int64_t width = 0;

  constexpr bool operator==(const Tile&) const = default;
};

class TileGrid {
 public:
  constexpr TileGrid() = default;
  /// The shape, baseM and baseN are positive.
  constexpr TileGrid(Shape shape, const Tiling& tiling, IterateOrder order)
      : m_{shape.m, tiling.baseM},
        n_{shape.n, tiling.baseN},
        orderN_(order == IterateOrder::FromTiling ? tiling.iterateOrder == 1 : order == IterateOrder::OrderN),
        step_(std::max(1, orderN_ ? tiling.stepM : tiling.stepN)) {}

  [[nodiscard]] constexpr int64_t count() const { return m_.tiles() * n_.tiles(); }

  /// ORDER_M takes stepN tile columns at a time and sweeps down them, row by row. ORDER_N is its mirror image.
  [[nodiscard]] constexpr Tile at(int64_t index) const {
    const int64_t swept = (orderN_ ? n_ : m_).tiles();
    const int64_t grouped = (orderN_ ? m_ : n_).tiles();
    const int64_t groupStart = index / (swept * step_) * step_;
    const int64_t groupSize = std::min(step_, grouped - groupStart);
    const int64_t inGroup = index - groupStart * swept;
    const int64_t along = inGroup / groupSize;
    const int64_t across = groupStart + inGroup % groupSize;
    const int64_t row = (orderN_ ? across : along) * m_.base;
    const int64_t column = (orderN_ ? along : across) * n_.base;
    return {row, column, std::min(m_.base, m_.extent - row), std::min(n_.base, n_.extent - column)};
  }

 private:
  struct Axis {
    int64_t extent = 0;
    int64_t base = 1;
    [[nodiscard]] constexpr int64_t tiles() const { return ceilDiv(extent, base); }
  };

  Axis m_;
  Axis n_;
  bool orderN_ = false;
  int64_t step_ = 1;
};

/// The results of one tile: with isPartialOutput one for each step along K.
constexpr int64_t slicesPerTile(Shape shape, const Tiling& tiling, const MatmulConfig& config) {
  return config.isPartialOutput && shape.k > 0 && tiling.baseK > 0 ? ceilDiv<int64_t>(shape.k, tiling.baseK) : 1;
}

/// The results of a run, in order. All slices of a tile come before the next tile.
struct SlicedGrid {
  TileGrid tiles;
  int64_t slices = 1;

  [[nodiscard]] constexpr int64_t count() const {
    return static_cast<int64_t>(std::min(__int128_t{tiles.count()} * slices, __int128_t{INT64_MAX}));
  }
  [[nodiscard]] constexpr Tile at(int64_t index) const { return tiles.at(index / slices); }
};

/// The elements that a sequential write leaves for each tile, whole or not.
constexpr int64_t tileElements(const Tiling& tiling, const MatmulConfig& config) {
  return config.baseMN != 0 ? config.baseMN : int64_t{tiling.baseM} * tiling.baseN;
}

}  // namespace kfcheck
