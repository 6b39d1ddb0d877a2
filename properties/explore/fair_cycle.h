#pragma once

#include "properties/explore/state_graph.h"

namespace kfcheck {

struct FairCycle {
  StateId entry{};
  std::vector<PinnedMove> moves;
};

/// A way to go round for ever in which no core or pipe is held back: each either moves, or at some point cannot.
std::optional<FairCycle> findFairCycle(const StateGraph& graph);

}  // namespace kfcheck
