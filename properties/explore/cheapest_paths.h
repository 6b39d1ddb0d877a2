#pragma once

#include "properties/explore/state_graph.h"

namespace kfcheck {

/// The fewest pre-emptions of any schedule that makes an open move. Nothing if no move is open.
std::optional<int> cheapestOpenMove(const StateGraph& graph);

/// The moves to a state, with the fewest pre-emptions that the graph knows of.
std::vector<PinnedMove> cheapestPath(const StateGraph& graph, StateId goal);

}  // namespace kfcheck
