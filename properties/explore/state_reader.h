#pragma once

#include "properties/explore/actors.h"
#include "properties/explore/core_histories.h"
#include "properties/explore/memory_digest.h"
#include "properties/explore/spent_polls.h"

namespace kfcheck {

/// What states may differ in, and still be taken for equal.
enum class Forgetting : uint8_t { Nothing, History, HistoryAndSpentPolls };

/// Follows one run, and names its states: two with the same digest have the same futures.
class StateReader {
 public:
  StateReader(const Watched& watched, Checkers& checkers, MemoryDigest& memory, Forgetting forgetting);

  void beginMove(PinnedMove move);
  void onRead(Range range);
  void onWrite(Range range) { memory_.noteWrite(range); }
  void endMove();

  /// Whether the run has depended on something that its states leave out.
  [[nodiscard]] bool forgotTooMuch() const { return spentPolls_ && spentPolls_->wereUsed(); }
  Digest state();
  /// For a run that is over: how it ended, what memory holds and what was found.
  Digest outcome(Ending ending);
  /// Mostly the same where a move does the same.
  Digest circumstances(PinnedMove move);
  [[nodiscard]] const CoreHistories::Pending& pending(CoreId core) const { return histories_.pending(core); }

 private:
  struct PipeContents {
    /// Every item that has been issued, by ticket.
    std::vector<Digest> items;
    /// Of the oldest post.
    uint32_t landedPieces = 0;
  };

  void onTransferIssued(Core& core, PipeId pipe, const Transfer& transfer);
  void onNotifyIssued(Core& core, PipeId pipe, Notification notification);
  void onEventRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe);
  void issue(CoreId core, PipeId pipe, Digest item);

  Digest ofCore(Core& core);
  Digest ofPipe(Core& core, PipeId id);
  PipeContents& contents(CoreId core, PipeId pipe) { return pipes_[ordinal(core)][ordinal(pipe)]; }

  const Watched& watched_;
  Checkers& checkers_;
  MemoryDigest& memory_;
  CoreHistories histories_;
  std::optional<SpentPolls> spentPolls_;
  PinnedMove move_;
  Ticket oldestPost_ = Ticket::None;
  std::array<std::array<PipeContents, kPipes.size()>, kCoreCount> pipes_;
  /// By receiver and id: who raised it, in order. With the waits in the histories, that settles the counters.
  std::array<std::array<Digest, kEventCounterCount>, kCoreCount> raised_{};
  Digest allRaised_;
};

}  // namespace kfcheck
