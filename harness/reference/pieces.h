// A request as rectangles of matrix products. Written from the layout tables, apart from the engine's addressing.
#pragma once

#include <functional>

#include "harness/reference/request.h"

namespace kfcheck {

/// A product that stops at a size which no tensor has.
constexpr int64_t capped(int64_t left, int64_t right) {
  constexpr __int128_t kHuge = __int128_t{1} << 50;
  return static_cast<int64_t>(std::clamp(__int128_t{left} * right, -kHuge, kHuge));
}

/// Where the elements of a stored matrix lie in a tensor.
struct Placement {
  TensorRef origin;
  int64_t pitch = 0;
  /// For NZ: the width of a column block, and the rows that each block holds. Column-major is NZ of width 1.
  int64_t blockWidth = 0;
  int64_t blockRows = 0;

  [[nodiscard]] int64_t at(int64_t row, int64_t column) const {
    if (blockWidth == 0) {
      return origin.offset + capped(row, pitch) + column;
    }
    return origin.offset + capped(column / blockWidth, blockRows * blockWidth) + row * blockWidth + column % blockWidth;
  }

  /// Calls `visit(row, column, index, count)` for each run of consecutive elements, counting from the window's corner.
  template <class Visit>
  void forEachRun(Tile window, Visit visit) const {
    for (int64_t row = 0; row < window.height; ++row) {
      for (int64_t column = 0, count = 0; column < window.width; column += count) {
        const int64_t rest = window.width - column;
        count = blockWidth == 0 ? rest : std::min(rest, blockWidth - (window.column + column) % blockWidth);
        visit(row, column, at(window.row + row, window.column + column), count);
      }
    }
  }
};

/// A rectangle of a stored matrix.
struct Region {
  Placement placement;
  Tile window;
  /// The window with the padding that hardware touches too: whole fractals or blocks.
  Tile touched;

  [[nodiscard]] TensorId tensor() const { return placement.origin.id; }
  /// One past the last element touched.
  [[nodiscard]] int64_t end() const {
    return placement.at(touched.row + touched.height - 1, touched.column + touched.width - 1) + 1;
  }
};

struct Piece {
  /// The part of C.
  Tile tile;
  /// The values of k that it sums over.
  int64_t depth = 0;
  /// Whether it is computed here. Otherwise it comes from the accumulator.
  bool computes = false;
  /// By role. A scalar A has no region, and an Iterate of a synchronous run has none for C.
  std::array<std::optional<Region>, kRoleCount> regions;
  Atomic atomic = Atomic::Store;

  [[nodiscard]] const std::optional<Region>& operator[](Role role) const { return regions[ordinal(role)]; }
};

/// Whether a row of a region of scales has two for each row of A or column of B. Otherwise it has all of one.
bool hasKOutermost(const Request& request, Role scale);

/// With isPartialOutput a tile has a result for each baseK, and is listed as often.
int64_t stepsAlongK(const Asked& asked, const MatmulConfig& config);
std::vector<Tile> tilesInOrder(const Asked& asked, const MatmulConfig& config);

/// Visits the pieces of one result of a request. A request that describes no product has none.
void forEachPiece(const Request& request, int64_t result, const std::function<void(const Piece&)>& visit);

/// Where a loop of a batch request starts in an operand.
int64_t loopOffset(const Request& request, Role role, int64_t loop);

/// How many products of a batch add up to one output.
int64_t summedProducts(const Tiling& tiling);

}  // namespace kfcheck
