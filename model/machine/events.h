// Cross-core events: sixteen 4-bit counters on each core.
#pragma once

#include "model/machine/units.h"

namespace kfcheck {

enum class EventId : uint8_t {};
constexpr uint32_t kEventIdCount = 16;
constexpr uint8_t kMaxEventCount = 15;

/// Only the low four bits of an id count.
constexpr EventId eventId(uint64_t id) { return static_cast<EventId>(id % kEventIdCount); }

/// The cube core's notification always reaches every vector core. A vector core's takes effect once all the vector
/// cores of the block have sent it.
enum class Audience : uint8_t { VectorCores, CubeCore };

struct Notification {
  EventId id{};
  Audience audience = Audience::VectorCores;
};

class EventCounters {
 public:
  [[nodiscard]] constexpr uint8_t count(EventId id) const { return counts_[ordinal(id)]; }
  /// Returns false if the counter wrapped, which loses sixteen events.
  constexpr bool raise(EventId id) {
    uint8_t& count = counts_[ordinal(id)];
    count = static_cast<uint8_t>((count + 1) & kMaxEventCount);
    return count != 0;
  }
  constexpr void consume(EventId id) { --counts_[ordinal(id)]; }

 private:
  std::array<uint8_t, kEventIdCount> counts_{};
};

}  // namespace kfcheck
