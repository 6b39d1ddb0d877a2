#pragma once

#include <bitset>

#include "harness/checks/ledger.h"

namespace kfcheck {

/// A wait is woken by its own request, after the result is in memory. No awaited counter overflows or is left over.
class EventCheck {
 public:
  EventCheck(const Watched& watched, Ledger& ledger);

  /// For a kernel that has finished.
  void requireNoneLeft() const;

 private:
  /// What an event stands for: a request, or else a flag of the kernel or of start-up.
  struct Origin {
    RequestPtr request;
    Place place;
    bool fromService = false;
    EventId id{};
  };
  struct Receiver {
    /// The cube core's notifications, by pipe.
    std::array<std::vector<Origin>, kPipes.size()> inFlight;
    /// Those that the counters hold, oldest first.
    std::vector<Origin> counted;
    std::bitset<kEventIdCount> awaitedFlags;
  };

  void onNotify(Core& core, PipeId pipe, Notification notification);
  void onRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe);
  void onOverflowed(Core& receiver, EventId id);
  void onConsumed(Core& core, EventId id);
  void onDone(const Posted& posted);

  void requireOwed(const Posted& posted, PipeId pipe, EventId id);
  /// Nothing if the caller's calls do not account for the message.
  [[nodiscard]] std::optional<int64_t> eventsOwed(const Posted& posted) const;
  [[nodiscard]] bool waitsOn(CoreId core, EventId id) const;

  const Watched& watched_;
  const Ledger& ledger_;
  std::array<Receiver, kMaxVectorCores> receivers_;
  /// For the message in hand.
  int64_t sent_ = 0;
};

}  // namespace kfcheck
