// Cross-core events: 4-bit counters on each core, sixteen for mode 2 and sixteen for each pair of cores in mode 4.
#pragma once

#include "model/machine/units.h"

namespace kfcheck {

enum class EventId : uint8_t {};
constexpr uint32_t kEventIdCount = 16;
constexpr uint8_t kMaxEventCount = 15;

/// Only the low four bits of an id count.
constexpr EventId eventId(uint64_t id) { return static_cast<EventId>(id % kEventIdCount); }

/// A flag of mode 4 joins the cube core and one vector core. Each has a counter for the flags of the other.
constexpr EventId pairFlag(uint64_t id, CoreId vectorCore) {
  return static_cast<EventId>((1 + ordinal(vectorCore)) * kEventIdCount + id % kEventIdCount);
}
constexpr uint32_t kEventCounterCount = (1 + kMaxVectorCores) * kEventIdCount;
constexpr bool isPairFlag(EventId id) { return ordinal(id) >= kEventIdCount; }
constexpr CoreId vectorCoreOf(EventId flag) { return kVectorCores[ordinal(flag) / kEventIdCount - 1]; }
/// The id as a kernel writes it.
constexpr size_t numberOf(EventId id) { return ordinal(id) % kEventIdCount; }

/// In mode 2, the cube core's notification always reaches every vector core. A vector core's takes effect once all the
/// vector cores of the block have sent it.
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
  std::array<uint8_t, kEventCounterCount> counts_{};
};

}  // namespace kfcheck
