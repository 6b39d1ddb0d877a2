// A schedule written out move by move, as in "aiv0*2 aiv0.mte3 aic aic.evict@0x40 aiv1.piece1".
#pragma once

#include <string>
#include <vector>

#include "model/machine/units.h"

namespace kfcheck {

class TomlTable;
struct Schedule;

enum class MoveKind : uint8_t {
  /// The core runs until its next access that others could notice.
  Run,
  /// The oldest item of one of the core's pipes takes effect.
  Land,
  /// The core's cache drops a line.
  Evict,
  /// One piece of the core's oldest post becomes visible.
  LandPiece,
};

constexpr size_t kMostPieces = 4;

/// A move, named so that it means the same in every run.
struct PinnedMove {
  MoveKind kind = MoveKind::Run;
  CoreId core = CoreId::Aiv0;
  /// The pipe, the piece, or the line's offset from the start of the workspace.
  uint32_t index = 0;

  bool operator==(const PinnedMove&) const = default;
};

/// The keys `moves`, `loop` and `split_posts` of a schedule's table. Throws InputError.
void readPinnedMoves(const TomlTable& keys, Schedule& into);
/// Those keys that are in use, each after a comma.
std::string printPinnedMoves(const Schedule& schedule);

}  // namespace kfcheck
