#pragma once

#include "properties/generate/terrain.h"

namespace kfcheck {

/// A whole kernel, with its seed and its schedule. It is meant to keep the caller rules. The few that do not, such as
/// one whose drawn sizes overfill a buffer, are for the caller to drop.
Scenario generateScenario(Choices& choices, const Terrain& terrain);

/// The same on one of the terrain's variants: the SSBuffer, a super-kernel, dual master, partial output, static tiling,
/// or a build for two vector cores that is launched with one. Where there is none, it is generateScenario().
Scenario generateVariant(Choices& choices, const Terrain& terrain);

/// A kernel that does little but post, roll back and hold the queue lock, for many laps of the ring.
Scenario generateQueueTraffic(Choices& choices, const Terrain& terrain);

}  // namespace kfcheck
