#pragma once

#include <optional>

#include "model/matmul/tile_grid.h"

namespace kfcheck {

/// A call that the engine's state does not allow.
enum class Misuse : uint8_t {
  IterateAfterLastTile,
  TileNotFetched,
  NoTileToFetch,
  PartialSumWithoutTile,
  PartialSumOfManyTiles,
  ShapeChangedInMidRun,
  NoTiling,
  BadShape,
  OperandNotSet,
  BiasWithoutRoom,
  ScalarB,
  QuantNotSet,
  BadHf32Mode,
  BadBatch,
  BatchTooLarge,
};

/// Which tile comes next, and whether one sits in the accumulator.
///
///     Fresh --iterate--> Running --iterate, no tile left--> Exhausted
///       ^                   |                                   |
///       +------restart------+-----------------------------------+
///
/// The accumulator is apart from the phase: a restart leaves its tile alone, which is how partial sums add up.
class IterateMachine {
 public:
  enum class Phase : uint8_t { Fresh, Running, Exhausted };

  /// A call may be wrong and still go ahead, as it would on the chip.
  struct Step {
    std::optional<Tile> tile;
    std::optional<Misuse> misuse;
  };

  /// A new A, B or bias tensor.
  constexpr void restart() { phase_ = Phase::Fresh; }

  /// Selects the next tile of the grid and takes the accumulator for it.
  template <class Grid>
  constexpr Step iterate(const Grid& grid, bool partialSum) {
    if (phase_ == Phase::Exhausted) {
      return {std::nullopt, Misuse::IterateAfterLastTile};
    }
    next_ = phase_ == Phase::Fresh ? 0 : next_;
    count_ = grid.count();
    if (next_ >= count_) {
      phase_ = Phase::Exhausted;
      return {};
    }
    const std::optional<Misuse> misuse = accumulatorMisuse(partialSum);
    phase_ = Phase::Running;
    pending_ = grid.at(next_++);
    return {pending_, misuse};
  }

  /// Gives the accumulator back.
  constexpr Step fetch() {
    const Step step = pending_ ? Step{pending_, std::nullopt} : Step{std::nullopt, Misuse::NoTileToFetch};
    pending_.reset();
    return step;
  }

  /// Drops the accumulator. The cursor stays where it is.
  constexpr void end() { pending_.reset(); }

  /// The place in its run of the tile that was selected last.
  [[nodiscard]] constexpr int64_t index() const { return next_ - 1; }
  [[nodiscard]] constexpr Phase phase() const { return phase_; }
  [[nodiscard]] constexpr bool holdsTile() const { return pending_.has_value(); }
  [[nodiscard]] constexpr bool hasTilesLeft() const { return phase_ == Phase::Running && next_ < count_; }

 private:
  [[nodiscard]] constexpr std::optional<Misuse> accumulatorMisuse(bool partialSum) const {
    if (!partialSum) {
      return pending_ ? std::optional(Misuse::TileNotFetched) : std::nullopt;
    }
    if (count_ != 1) {
      return Misuse::PartialSumOfManyTiles;
    }
    return pending_ ? std::nullopt : std::optional(Misuse::PartialSumWithoutTile);
  }

  Phase phase_ = Phase::Fresh;
  int64_t next_ = 0;
  int64_t count_ = 0;
  std::optional<Tile> pending_;
};

}  // namespace kfcheck
