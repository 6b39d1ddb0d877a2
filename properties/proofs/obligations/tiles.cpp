// The engine's tiles. The engine is the model's, whatever the target.
#include "model/matmul/tile_grid.h"
#include "properties/proofs/obligations/obligation.h"

namespace kfcheck::obligations {
namespace {

/// One side of the block, and a tile's place along it.
struct TiledAxis {
  uint64_t base;
  uint64_t tiles;
  /// The extent of the last tile.
  uint64_t last;
  uint64_t index;

  [[nodiscard]] uint64_t extent() const { return (tiles - 1) * base + last; }

  void requireSpan(int64_t start, int64_t size) const {
    requireEqual(static_cast<uint64_t>(start), index * base, Check::IterateTileCount,
                 "the tile of that turn starts at its place");
    const int64_t toNextTile = static_cast<int64_t>(base) - size;
    const int64_t toEdge = static_cast<int64_t>(extent()) - start - size;
    require(toNextTile >= 0 && toEdge >= 0 && (toNextTile == 0 || toEdge == 0), Check::IterateTileCount,
            "a tile ends at the next one or at the edge");
  }
};

}  // namespace

// Each tile of the block has its own index below count(), and there are count() tiles. So each comes exactly once.
OBLIGATION(tilesCover, "tiles.cover", "Iterate visits each tile of the block exactly once, in both orders.") {
  constexpr uint64_t kMany = 1 << 16;
  constexpr uint64_t kWidest = 4096;
  byConstruction("tiles are at most 4096 wide, and a block has at most 65536 along each side");
  const uint64_t step = any("step", 1, kMany);
  const uint64_t group = any("group", 0, kMany);
  const uint64_t inGroup = any("tile in the group", 0, kMany);
  const bool shortGroup = eitherWay("short group");
  const uint64_t groupSize = shortGroup ? any("tiles in the last group", 1, kMany) : step;
  const uint64_t later = shortGroup ? 0 : any("tiles after the group", 0, kMany);
  assume(groupSize <= step);
  assume(inGroup < groupSize);

  const TiledAxis grouped{any("grouped base", 1, kWidest), group * step + groupSize + later,
                          any("grouped tail", 1, kWidest), group * step + inGroup};
  const TiledAxis swept{any("swept base", 1, kWidest), any("swept tiles", 1, kMany), any("swept tail", 1, kWidest),
                        any("swept tile", 0, kMany)};
  for (const TiledAxis* axis : {&grouped, &swept}) {
    assume(axis->tiles <= kMany);
    assume(axis->last <= axis->base);
    assume(axis->index < axis->tiles);
  }

  const bool orderN = eitherWay("ORDER_N");
  const TiledAxis& m = orderN ? grouped : swept;
  const TiledAxis& n = orderN ? swept : grouped;
  Tiling tiling{};
  tiling.baseM = static_cast<int32_t>(m.base);
  tiling.baseN = static_cast<int32_t>(n.base);
  (orderN ? tiling.stepM : tiling.stepN) = static_cast<int32_t>(step);
  tiling.iterateOrder = orderN ? 1 : 0;
  const TileGrid grid({static_cast<int32_t>(m.extent()), static_cast<int32_t>(n.extent()), 1}, tiling,
                      IterateOrder::FromTiling);

  hence(swept.index * groupSize + inGroup < swept.tiles * groupSize, "the turn lies in its group");
  hence(swept.tiles * groupSize <= swept.tiles * step, "no group is larger than a full one");
  const uint64_t index = group * step * swept.tiles + swept.index * groupSize + inGroup;
  const Tile tile = grid.at(static_cast<int64_t>(index));
  requireEqual(static_cast<uint64_t>(grid.count()), m.tiles * n.tiles, Check::IterateTileCount,
               "a run has as many tiles as the block");
  require(index < m.tiles * n.tiles, Check::IterateTileCount, "each tile has its turn in the run");
  m.requireSpan(tile.row, tile.height);
  n.requireSpan(tile.column, tile.width);
}

}  // namespace kfcheck::obligations
