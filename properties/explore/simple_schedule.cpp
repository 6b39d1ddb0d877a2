#include "properties/explore/simple_schedule.h"

#include <algorithm>

#include "harness/sim/pinned_chooser.h"
#include "properties/explore/actors.h"

namespace kfcheck {
namespace {

using Moves = std::vector<PinnedMove>;

/// Makes the moves of a list that it can, and from there on lets each core run until it and its DMA block.
class Rehearsal : public Chooser {
 public:
  Rehearsal(Moves list, uint32_t pieceBytes) : list_(std::move(list)), pieceBytes_(pieceBytes) {}

  std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) override {
    // A core that spins without blocking must not keep the others out.
    constexpr size_t kLongestTurn = 1000;
    const auto own = std::find_if(enabled.begin(), enabled.end(), [&](Move move) { return move.core == running_; });
    std::optional<Move> move;
    while (!move && next_ < list_.size()) {
      move = unpin(list_[next_++], enabled, machine);
    }
    if (!move) {
      move = made.size() < turnBegan_ + kLongestTurn ? (own != enabled.end() ? *own : enabled.front())
                                                     : enabled[scramble(made.size()) % enabled.size()];
    }
    if (ActorSet(enabled).preempts(pin(*move, machine), running_)) {
      preemptions.push_back({made.size(), *running_});
    }
    turnBegan_ = move->core == running_ ? turnBegan_ : made.size();
    running_ = move->core;
    made.push_back(pin(*move, machine));
    return move;
  }
  [[nodiscard]] uint32_t splitPosts() const override { return pieceBytes_; }

  [[nodiscard]] std::pair<size_t, ptrdiff_t> cost() const {
    return {preemptions.size(),
            std::count_if(made.begin(), made.end(), [](PinnedMove move) { return move.kind == MoveKind::Evict; })};
  }

  struct Preemption {
    size_t at;
    CoreId of;
  };
  Moves made;
  std::vector<Preemption> preemptions;

 private:
  Moves list_;
  uint32_t pieceBytes_;
  size_t next_ = 0;
  std::optional<CoreId> running_;
  size_t turnBegan_ = 0;
};

/// Ways to do without a pre-emption: stop following the list there, let the core go on, or start its turn later.
std::vector<Moves> waysRound(const Moves& moves, Rehearsal::Preemption preemption) {
  const auto at = static_cast<ptrdiff_t>(preemption.at);
  const auto isOwn = [&](PinnedMove move) { return move.core == preemption.of; };
  const ptrdiff_t turn = moves.rend() - std::find_if_not(moves.rend() - at, moves.rend(), isOwn);
  const auto resumed = std::find_if(moves.begin() + at, moves.end(), isOwn);
  const ptrdiff_t nextTurnEnd = std::find_if_not(resumed, moves.end(), isOwn) - moves.begin();

  Moves sooner = moves;
  std::stable_partition(sooner.begin() + at, sooner.begin() + nextTurnEnd, isOwn);
  Moves later = moves;
  std::stable_partition(later.begin() + turn, later.begin() + nextTurnEnd, std::not_fn(isOwn));
  Moves beforeItsDma = moves;
  std::stable_partition(beforeItsDma.begin() + at, beforeItsDma.begin() + nextTurnEnd, [&](PinnedMove move) {
    return move == PinnedMove{MoveKind::Run, preemption.of};
  });
  return {Moves(moves.begin(), moves.begin() + at), sooner, later, beforeItsDma};
}

class Simplifier {
 public:
  Simplifier(Runner& runner, const Case& prepared, uint64_t dataSeed, uint32_t pieceBytes, Digest wanted)
      : runner_(runner), prepared_(prepared), dataSeed_(dataSeed), pieceBytes_(pieceBytes), wanted_(wanted) {}

  /// Keeps the list's run if it gives the finding, and is the simplest so far.
  bool attempt(Moves moves) {
    constexpr int64_t kCostOfARun = 500;
    if (movesLeft_ <= 0) {
      return false;
    }
    Rehearsal rehearsal(std::move(moves), pieceBytes_);
    const Outcome outcome = runner_.run(prepared_, dataSeed_, rehearsal);
    movesLeft_ -= kCostOfARun + outcome.steps;
    if ((best && best->cost() <= rehearsal.cost()) ||
        std::none_of(outcome.findings.begin(), outcome.findings.end(),
                     [&](const Finding& finding) { return digestOf(finding) == wanted_; })) {
      return false;
    }
    best = std::move(rehearsal);
    endless = outcome.ending == Ending::OutOfSteps;
    return true;
  }

  bool improve() {
    const Rehearsal now = *best;
    for (size_t i = 0; i < now.preemptions.size() && movesLeft_ > 0; ++i) {
      // Most of what has been tried would fail again, so it goes on from the last success.
      const size_t which = (resumeAt_ + i) % now.preemptions.size();
      for (Moves& way : waysRound(now.made, now.preemptions[which])) {
        if (attempt(std::move(way))) {
          resumeAt_ = which;
          return true;
        }
      }
    }
    for (ptrdiff_t i = 0; i < std::ssize(now.made) && movesLeft_ > 0; ++i) {
      if (now.made[static_cast<size_t>(i)].kind == MoveKind::Evict) {
        Moves without = now.made;
        without.erase(without.begin() + i);
        if (attempt(std::move(without))) {
          return true;
        }
      }
    }
    return false;
  }

  std::optional<Rehearsal> best;
  bool endless = false;

 private:
  Runner& runner_;
  const Case& prepared_;
  uint64_t dataSeed_;
  uint32_t pieceBytes_;
  Digest wanted_;
  int64_t movesLeft_ = 500'000;
  size_t resumeAt_ = 0;
};

}  // namespace

FailingSchedule simplifySchedule(Runner& runner, const Case& prepared, uint64_t dataSeed, const Schedule& schedule,
                                 const Finding& finding) {
  Simplifier simplifier(runner, prepared, dataSeed, schedule.splitPosts, digestOf(finding));
  FailingSchedule result{.schedule = schedule};
  if (simplifier.attempt({}) && simplifier.endless) {
    result.schedule.moves.clear();
    return result;
  }
  simplifier.attempt(schedule.moves);
  if (!simplifier.best || simplifier.endless) {
    return result;
  }
  while (simplifier.improve()) {
  }
  result.schedule.moves = simplifier.best->made;
  result.preemptions = static_cast<int>(simplifier.best->preemptions.size());
  return result;
}

}  // namespace kfcheck
