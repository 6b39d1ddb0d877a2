#pragma once

#include "harness/sim/simulator.h"

namespace kfcheck {

/// The schedules that a policy and a seed name. Saved reproducers rely on them, so the choices must never change.
class SeededChooser : public Chooser {
 public:
  /// PCT spreads its changes of rank over `expectedSteps`.
  SeededChooser(const Schedule& schedule, int64_t expectedSteps);

  std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) override;

 private:
  static constexpr size_t kActors = kCoreCount * (1 + kPipes.size());

  uint64_t below(uint64_t bound) { return static_cast<uint64_t>(__uint128_t{scramble(state_++)} * bound >> 64); }
  int64_t& weightOf(Move move) {
    const size_t pipe = move.kind == Move::Kind::Land ? move.index : ordinal(PipeId::Mte3);
    return weights_[ordinal(move.core) * (1 + kPipes.size()) + (move.kind == Move::Kind::Run ? 0 : 1 + pipe)];
  }
  Move byWeight(std::span<const Move> enabled);
  Move byRank(std::span<const Move> enabled);

  Policy policy_;
  uint64_t state_;
  /// A chance for Random, and a rank for Pct.
  std::array<int64_t, kActors> weights_{};
  uint64_t stepsPerDemotion_ = 0;
  int64_t lowestRank_ = 0;
  bool evicts_ = false;
};

/// The schedules that `run` tries, in order.
Schedule nthSchedule(uint64_t seed, uint64_t index);

}  // namespace kfcheck
