#include "harness/sim/pinned_chooser.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool isAmong(Move move, std::span<const Move> moves) {
  return std::find(moves.begin(), moves.end(), move) != moves.end();
}

}  // namespace

PinnedMove pin(Move move, Machine& machine) {
  if (move.kind != MoveKind::Evict) {
    return {move.kind, move.core, move.index};
  }
  const Address line = machine.core(move.core).cache().lines().at(move.index).address;
  return {move.kind, move.core, static_cast<uint32_t>(line - machine.map().workspace.begin)};
}

std::optional<Move> unpin(PinnedMove pinned, std::span<const Move> enabled, Machine& machine) {
  if (pinned.kind != MoveKind::Evict) {
    const Move move{pinned.kind, pinned.core, pinned.index};
    return isAmong(move, enabled) ? std::optional(move) : std::nullopt;
  }
  ScalarCache& cache = machine.core(pinned.core).cache();
  const CachedLine* line = cache.find((machine.map().workspace.begin + pinned.index).line());
  if (line == nullptr) {
    return std::nullopt;
  }
  return Move{pinned.kind, pinned.core, static_cast<uint32_t>(line - cache.lines().data())};
}

std::optional<Move> PinnedChooser::choose(std::span<const Move> enabled, Machine& machine) {
  while (made_ < schedule_.moves.size()) {
    if (const std::optional<Move> move = unpin(schedule_.moves[made_++], enabled, machine)) {
      return move;
    }
  }
  const std::optional<Move> repeated = looping_ ? nextOfLoop(enabled, machine) : std::nullopt;
  looping_ = repeated.has_value();
  return looping_ ? repeated : policy_.choose(enabled, machine);
}

// A loop that starves someone would make a livelock of a harmless spin, so it ends after its first unfair turn.
std::optional<Move> PinnedChooser::nextOfLoop(std::span<const Move> enabled, Machine& machine) {
  std::erase_if(starved_, [&](Move move) { return !isAmong(move, enabled); });
  if (placeInLoop_ == 0) {
    if (!starved_.empty()) {
      return std::nullopt;
    }
    starved_.assign(enabled.begin(), enabled.end());
  }
  const std::optional<Move> move = unpin(schedule_.loop[placeInLoop_], enabled, machine);
  placeInLoop_ = (placeInLoop_ + 1) % schedule_.loop.size();
  std::erase(starved_, move);
  return move;
}

}  // namespace kfcheck
