// Who moves: a core, or one of its pipes.
#pragma once

#include "harness/sim/simulator.h"

namespace kfcheck {

enum class Actor : uint8_t {};
constexpr size_t kActorCount = kCoreCount * (1 + kPipes.size());

constexpr Actor actorOf(CoreId core) { return static_cast<Actor>(ordinal(core) * (1 + kPipes.size())); }
constexpr Actor actorOf(CoreId core, PipeId pipe) {
  return static_cast<Actor>(ordinal(actorOf(core)) + 1 + ordinal(pipe));
}

/// The pipe that a move takes from, if any.
constexpr std::optional<PipeId> pipeOf(PinnedMove move) {
  if (move.kind == MoveKind::Run || move.kind == MoveKind::Evict) {
    return std::nullopt;
  }
  return move.kind == MoveKind::Land ? static_cast<PipeId>(move.index) : PipeId::Mte3;
}

/// An eviction counts as its core's.
constexpr Actor actorOf(PinnedMove move) {
  return pipeOf(move) ? actorOf(move.core, *pipeOf(move)) : actorOf(move.core);
}

class ActorSet {
 public:
  ActorSet() = default;
  explicit ActorSet(std::span<const Move> moves) {
    for (const Move move : moves) {
      add(actorOf({move.kind, move.core, move.index}));
    }
  }

  void add(Actor actor) { bits_ = static_cast<uint16_t>(bits_ | 1U << ordinal(actor)); }
  [[nodiscard]] bool has(Actor actor) const { return (bits_ >> ordinal(actor) & 1) != 0; }
  /// The core, or one of its pipes.
  [[nodiscard]] bool hasAnyOf(CoreId core) const {
    return (bits_ >> ordinal(actorOf(core)) & ((2U << kPipes.size()) - 1)) != 0;
  }
  /// Whether a move of this set comes in the way of the core that has been running. Left alone, that core goes on
  /// until it blocks, and then its DMA does.
  [[nodiscard]] bool preempts(PinnedMove move, std::optional<CoreId> running) const {
    if (!running || !hasAnyOf(*running)) {
      return false;
    }
    return move.core != running || move.kind == MoveKind::Evict ||
           (move.kind != MoveKind::Run && has(actorOf(*running)));
  }
  bool operator==(const ActorSet&) const = default;

 private:
  uint16_t bits_ = 0;
};

}  // namespace kfcheck
