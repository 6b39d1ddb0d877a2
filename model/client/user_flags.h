// The kernel's own use of cross-core events.
#pragma once

#include "model/machine/core.h"

namespace kfcheck {

constexpr EventId kSyncAllEvent = eventId(14);

/// The flag follows the core's outbound copies.
inline void crossCoreSetFlag(Core& core, EventId id, Audience audience) { core.notify(PipeId::Mte3, {id, audience}); }

/// A barrier for the vector cores of the block.
inline void syncAll(Core& core) {
  crossCoreSetFlag(core, kSyncAllEvent, Audience::VectorCores);
  core.waitEvent(kSyncAllEvent);
}

}  // namespace kfcheck
