#pragma once

#include "properties/generate/search_space.h"

namespace kfcheck {

/// A whole kernel, with its seed and its schedule. It is meant to keep the caller rules. The few that do not, such as
/// one whose drawn sizes overfill a buffer, are for the caller to drop.
Scenario generateScenario(Choices& choices, const SearchSpace& searchSpace);

/// The same on one of the search space's variants: the SSBuffer, a super-kernel, dual master, partial output, static
/// tiling, or a build for two vector cores that is launched with one. Where there is none, it is generateScenario().
Scenario generateVariant(Choices& choices, const SearchSpace& searchSpace);

/// A kernel that does little but post, roll back and hold the queue lock, for many laps of the ring.
Scenario generateQueueTraffic(Choices& choices, const SearchSpace& searchSpace);

}  // namespace kfcheck
