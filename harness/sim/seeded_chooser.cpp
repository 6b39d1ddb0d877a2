#include "harness/sim/seeded_chooser.h"

#include <algorithm>

namespace kfcheck {

SeededChooser::SeededChooser(const Schedule& schedule, int64_t expectedSteps)
    : policy_(schedule.policy), state_(scramble(schedule.seed)) {
  // Evictions hide stale lines as often as they expose lost writes, so most schedules have none.
  evicts_ = below(4) == 0;
  // Unequal speeds are what fill a ring, or hold a result back behind its event.
  for (int64_t& weight : weights_) {
    weight = policy_ == Policy::Random ? int64_t{1} << (3 * below(3)) : 1 + static_cast<int64_t>(below(1 << 20));
  }
  stepsPerDemotion_ = 1 + static_cast<uint64_t>(expectedSteps) / (1 + below(4));
}

std::optional<Move> SeededChooser::choose(std::span<const Move> enabled, Machine& machine) {
  constexpr uint64_t kStepsPerEviction = 16;
  if (evicts_ && below(kStepsPerEviction) == 0) {
    const CoreId core = kCores[below(kCoreCount)];
    if (const size_t lines = machine.core(core).cache().lines().size(); lines != 0) {
      return Move{Move::Kind::Evict, core, static_cast<uint32_t>(below(lines))};
    }
  }
  if (enabled.size() == 1) {
    return enabled.front();
  }
  return policy_ == Policy::Random ? byWeight(enabled) : byRank(enabled);
}

Move SeededChooser::byWeight(std::span<const Move> enabled) {
  int64_t total = 0;
  for (const Move move : enabled) {
    total += weightOf(move);
  }
  auto drawn = static_cast<int64_t>(below(static_cast<uint64_t>(total)));
  return *std::find_if(enabled.begin(), enabled.end(), [&](Move move) { return (drawn -= weightOf(move)) < 0; });
}

Move SeededChooser::byRank(std::span<const Move> enabled) {
  const Move best = *std::max_element(enabled.begin(), enabled.end(),
                                      [&](Move left, Move right) { return weightOf(left) < weightOf(right); });
  if (below(stepsPerDemotion_) == 0) {
    weightOf(best) = --lowestRank_;
  }
  return best;
}

Schedule nthSchedule(uint64_t seed, uint64_t index) {
  // Small enough to read in a reproducer.
  return {.policy = index % 2 == 0 ? Policy::Random : Policy::Pct,
          .seed = scramble(seed, index) % 1'000'000,
          .assertions = index % 4 != 3};
}

}  // namespace kfcheck
