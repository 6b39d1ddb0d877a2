#pragma once

#include "harness/sim/seeded_chooser.h"

namespace kfcheck {

PinnedMove pin(Move move, Machine& machine);
/// Nothing if the move is not possible now.
std::optional<Move> unpin(PinnedMove pinned, std::span<const Move> enabled, Machine& machine);

/// Makes a schedule's own moves, and then those of its policy. It skips a move that is not possible, so a schedule
/// outlives changes to its scenario and to the headers.
class PinnedChooser : public Chooser {
 public:
  /// The schedule must outlive the chooser.
  PinnedChooser(const Schedule& schedule, int64_t expectedSteps)
      : schedule_(schedule), policy_(schedule, expectedSteps), looping_(!schedule.loop.empty()) {}

  std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) override;
  [[nodiscard]] uint32_t splitPosts() const override { return schedule_.splitPosts; }
  [[nodiscard]] bool evaluatesAssertions() const override { return schedule_.assertions; }

 private:
  std::optional<Move> nextOfLoop(std::span<const Move> enabled, Machine& machine);

  const Schedule& schedule_;
  SeededChooser policy_;
  size_t made_ = 0;
  bool looping_;
  size_t placeInLoop_ = 0;
  /// What has been possible all through this turn of the loop, and has not been chosen.
  std::vector<Move> starved_;
};

}  // namespace kfcheck
