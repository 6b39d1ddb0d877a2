#include "properties/explore/state_graph.h"

namespace kfcheck {

std::pair<StateId, bool> StateGraph::intern(Digest digest, ActorSet enabled, StateId from, EdgeId by) {
  const auto [entry, isNew] = ids_.try_emplace(digest, static_cast<StateId>(nodes_.size()));
  if (isNew) {
    const uint32_t depth = by == EdgeId::None ? 0 : nodes_[ordinal(from)].depth + 1;
    nodes_.push_back({.from = from, .by = by, .depth = depth, .enabled = enabled});
  }
  return {entry->second, isNew};
}

void StateGraph::open(StateId from, PinnedMove move, bool mayBeQuiet) {
  for (EdgeId id = firstEdge(from); id != EdgeId::None; id = link(id)) {
    if (edge(id).move == move) {
      return;
    }
  }
  if (affordableOpenMove({from}, kUnbounded) == EdgeId::None) {
    const size_t depth = nodes_[ordinal(from)].depth;
    unfinished_.resize(std::max(unfinished_.size(), depth + 1));
    unfinished_[depth].push_back(from);
  }
  if (spareEdges_.empty()) {
    spareEdges_.push_back(static_cast<EdgeId>(edges_.size()));
    edges_.emplace_back();
  }
  edges_[ordinal(spareEdges_.back())] = {.move = move, .next = firstEdge(from), .quiet = mayBeQuiet};
  nodes_[ordinal(from)].first = spareEdges_.back();
  spareEdges_.pop_back();
}

void StateGraph::close(EdgeId id, StateId to, bool quiet) {
  edges_[ordinal(id)].to = to;
  edges_[ordinal(id)].quiet = quiet;
  ++transitions_;
}

void StateGraph::dropOpenMoves(StateId state) {
  for (EdgeId* id = &nodes_[ordinal(state)].first; *id != EdgeId::None;) {
    if (edge(*id).to == StateId::None) {
      spareEdges_.push_back(*id);
      *id = link(*id);
    } else {
      id = &link(*id);
    }
  }
}

Standpoint StateGraph::after(Standpoint from, const Edge& edge) const {
  const std::optional<CoreId> running = edge.quiet ? from.running : edge.move.core;
  return {edge.to, running && enabled(edge.to).hasAnyOf(*running) ? running : std::nullopt};
}

EdgeId StateGraph::affordableOpenMove(Standpoint at, int budget) const {
  EdgeId id = firstEdge(at.state);
  while (id != EdgeId::None && (edge(id).to != StateId::None || costOf(at, edge(id)) > budget)) {
    id = edge(id).next;
  }
  return id;
}

void StateGraph::findRoute(Standpoint from, int budget, std::vector<EdgeId>& route) {
  route.clear();
  frames_.clear();
  const auto enter = [&](Standpoint at, int left) {
    at.running = budget == kUnbounded ? std::nullopt : at.running;
    if (left < deadBelow(at)) {
      return;
    }
    if (const EdgeId found = affordableOpenMove(at, left); found != EdgeId::None) {
      route.push_back(found);
      return;
    }
    frames_.push_back({at, left, EdgeId::None, deadBelow(at)});
    deadBelow(at) = static_cast<uint8_t>(left + 1);
  };
  for (enter(from, budget); route.empty() && !frames_.empty();) {
    Frame& frame = frames_.back();
    frame.edge = frame.edge == EdgeId::None ? firstEdge(frame.at.state) : link(frame.edge);
    if (frame.edge == EdgeId::None) {
      frames_.pop_back();
    } else if (const Edge& next = edge(frame.edge); next.to != StateId::None) {
      enter(after(frame.at, next), frame.budget - costOf(frame.at, next));
    }
  }
  for (; !frames_.empty(); frames_.pop_back()) {
    deadBelow(frames_.back().at) = frames_.back().deadBefore;
    route.push_back(frames_.back().edge);
    sendToBack(frames_.back().at.state, frames_.back().edge);
  }
}

// The next run then takes another way, so that runs spread over the graph and do not use up one corner of it.
void StateGraph::sendToBack(StateId state, EdgeId id) {
  if (link(id) == EdgeId::None) {
    return;
  }
  EdgeId* place = &nodes_[ordinal(state)].first;
  for (; *place != EdgeId::None; place = &link(*place)) {
    *place = *place == id ? link(id) : *place;
  }
  *place = id;
  link(id) = EdgeId::None;
}

void StateGraph::findEarliestRoute(std::vector<EdgeId>& route) {
  route.clear();
  for (std::vector<StateId>& states : unfinished_) {
    for (; !states.empty(); states.pop_back()) {
      if (const EdgeId found = affordableOpenMove({states.back()}, kUnbounded); found != EdgeId::None) {
        route.push_back(found);
        for (StateId at = states.back(); at != StateId::Start; at = nodes_[ordinal(at)].from) {
          route.push_back(nodes_[ordinal(at)].by);
        }
        return;
      }
    }
  }
}

void StateGraph::forgetDeadEnds() {
  for (Node& node : nodes_) {
    node.deadBelow = {};
  }
}

uint64_t StateGraph::bytes() const {
  constexpr uint64_t kPerHashEntry = 56;
  constexpr uint64_t kPerStateSearched = 64;
  return nodes_.size() * (sizeof(Node) + kPerHashEntry + kPerStateSearched) + edges_.size() * sizeof(Edge);
}

}  // namespace kfcheck
