// The kernel's own use of cross-core events.
#pragma once

#include "model/machine/core.h"

namespace kfcheck {

constexpr EventId kSyncAllEvent = eventId(14);
/// A barrier that includes the cube core: the vector cores report on one id, and the cube core answers on the other.
constexpr EventId kSyncAllArrivalEvent = eventId(12);
constexpr EventId kSyncAllReleaseEvent = eventId(13);
/// The manual reserves the ids from this one to kSyncAllEvent for SyncAll.
constexpr EventId kFirstSyncAllEvent = eventId(11);

/// The modeId of a cross-core flag.
enum class FlagMode : uint8_t { AllOfOneKind = 0, VectorCores = 1, CubeAndVectorCores = 2, CubeAndOneVectorCore = 4 };
constexpr bool isFlagMode(int64_t number) { return (number >= 0 && number <= 2) || number == 4; }

/// The flag follows the core's outbound copies.
inline void crossCoreSetFlag(Core& core, EventId id, Audience audience) { core.notify(PipeId::Mte3, {id, audience}); }

/// A barrier for the vector cores of the block.
inline void syncAll(Core& core) {
  crossCoreSetFlag(core, kSyncAllEvent, Audience::VectorCores);
  core.waitEvent(kSyncAllEvent);
}

inline void syncAllWithCube(Core& core) {
  crossCoreSetFlag(core, kSyncAllArrivalEvent, Audience::CubeCore);
  core.waitEvent(kSyncAllReleaseEvent);
}

}  // namespace kfcheck
