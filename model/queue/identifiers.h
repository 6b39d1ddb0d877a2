// The size of a message, and what messages name. Freestanding: the proofs compile it too.
#pragma once

#include "model/machine/events.h"

namespace kfcheck {

constexpr uint64_t kMessageBytes = 128;

/// An object's place in the registration list.
enum class InstanceId : uint16_t {};

/// The event that answers an object's requests. The cube core can only signal all vector cores, so it names the core.
constexpr EventId resultEvent(InstanceId instance, CoreId core) {
  return eventId(2 * ordinal(instance) + ordinal(core));
}

/// Where both vector cores ask for one product, each raises this event for each run, and the cube core waits for it.
constexpr EventId kBothReadyEvent = eventId(9);

/// What ends a run of a dual master kernel on the GM transport, for both vector cores.
constexpr EventId dualMasterEvent(InstanceId instance) { return eventId(ordinal(instance)); }

/// Names a block of the staging ring. Releasing it frees that block and all before it.
enum class Mark : int32_t { None = -1 };

}  // namespace kfcheck
