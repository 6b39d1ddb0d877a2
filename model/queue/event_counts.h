// A super-kernel must leave every event counter at 0. On the GM transport each vector core also gets its sibling's
// result events, which it never waits for. So the cube core counts them, and at the end each core takes that many.
#pragma once

#include "model/queue/transport.h"

namespace kfcheck {

constexpr size_t kCountedObjects = kEventIdCount / kMaxVectorCores;
/// By object.
using EventCounts = std::array<uint32_t, kCountedObjects>;

/// Where a vector core finds the counts of its sibling's events: in its own reverse ring, which is otherwise idle.
inline Address eventCountsOf(Transport& transport, Core& core, CoreId reader) {
  return transport.ring(core, {core.machine().launch().block, reader}) + transport.limits().ringBytes();
}

constexpr bool drainsSiblingsEvents(const Launch& launch) {
  return launch.superKernel && !launch.usesSsbuf() && launch.ratio == kMaxVectorCores;
}

}  // namespace kfcheck
