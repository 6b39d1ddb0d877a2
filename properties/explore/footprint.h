#pragma once

#include "properties/explore/actors.h"
#include "properties/explore/core_histories.h"

namespace kfcheck {

/// What one move did that another actor could notice, or could have changed.
struct MoveFootprint {
  PinnedMove move;
  std::vector<Range> reads;
  std::vector<Range> writes;
  /// Whether it is one of the protocol's own races, or used state that the ranges do not stand for.
  bool contended = false;
  /// By pipe: the last item that the core had issued before the move.
  std::array<Ticket, kPipes.size()> issuedBefore{};
  /// Of the item that landed.
  Ticket ticket = Ticket::None;
  /// The cached lines without which the move would have gone otherwise.
  std::vector<Address> reliedOn;
};

/// Takes the footprints of one run's moves.
class FootprintRecorder {
 public:
  explicit FootprintRecorder(const Watched& watched);

  /// Whether a landing is contended, which can be told beforehand.
  [[nodiscard]] bool isContendedLanding(PinnedMove move) const;

  void beginMove(PinnedMove move, const CoreHistories::Pending& pending);
  void onRead(Range range);
  void onWrite(Range range);
  const MoveFootprint& endMove();

 private:
  void onOperating(Core& core, Operation operation, Range range);
  void onNotifyIssued(Core& core, PipeId pipe, Notification notification);
  void onAllocating(CoreId core) { waitingForRoom_[ordinal(core)] = true; }
  void onAllocated(CoreId core, Address slot, const RingCursor& before);
  void onReserving(CoreId core, uint64_t /*bytes*/) { onAllocating(core); }
  void onReserved(CoreId core, const StagedBlock& block);
  template <class... Args>
  void onContended(Args... /*args*/) {
    footprint_.contended = true;
  }
  template <class... Args>
  void contendOn(Signal<Args...>& signal) {
    signal.template connect<&FootprintRecorder::onContended<Args...>>(this);
  }

  void useCache(Range range);

  const Watched& watched_;
  /// The oracle then has state that both vector cores change.
  bool sharesOutputs_ = false;
  MoveFootprint footprint_;
  size_t complaintsBefore_ = 0;
  std::array<bool, kMaxVectorCores> waitingForRoom_{};
  bool polledForRoom_ = false;
  /// The lines that the move begins by fetching.
  std::vector<Address> fetched_;
  /// The line that it begins by writing back.
  std::optional<Address> cleaning_;
};

}  // namespace kfcheck
