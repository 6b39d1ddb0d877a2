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
    /// The answers of its objects, and the flags that its program waits for.
    std::bitset<kEventCounterCount> awaited;
  };

  void onNotify(Core& core, PipeId pipe, Notification notification);
  void onRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe);
  void onOverflowed(Core& receiver, EventId id);
  void onConsumed(Core& core, EventId id);
  void onDone(const Posted& posted);

  void requireOwed(const Posted& posted, PipeId pipe, EventId id);
  /// The event that a core waits for after a request on an object.
  [[nodiscard]] EventId answerFor(InstanceId object, CoreId core) const;
  /// Whether a request's answer goes to aiv1 as a flag of its own.
  [[nodiscard]] bool answersEachCore(const Posted& posted) const;
  /// Whether a counter belongs to the protocol, though it answers no request that was posted.
  [[nodiscard]] bool isHandshake(CoreId core, EventId id) const;
  void requireNoHandshakeLeft() const;
  /// Nothing if the caller's calls do not account for the message.
  [[nodiscard]] std::optional<int64_t> eventsOwed(const Posted& posted) const;
  [[nodiscard]] bool waitsOn(CoreId core, EventId id) const { return receivers_[ordinal(core)].awaited[ordinal(id)]; }

  const Watched& watched_;
  const Ledger& ledger_;
  std::array<Receiver, kMaxVectorCores> receivers_;
  /// For the message in hand, by the core that they are meant for.
  std::array<int64_t, kMaxVectorCores> sent_{};
};

}  // namespace kfcheck
