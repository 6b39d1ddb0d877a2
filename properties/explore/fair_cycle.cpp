#include "properties/explore/fair_cycle.h"

#include <algorithm>
#include <unordered_set>

namespace kfcheck {
namespace {

using Component = std::unordered_set<StateId>;

/// Extends the cycle from `at`, inside the component, up to the first edge that is wanted. Returns where that leads.
template <class Wanted>
std::optional<StateId> walkInside(const StateGraph& graph, const Component& component, StateId at, Wanted wanted,
                                  FairCycle& cycle) {
  std::unordered_map<StateId, std::pair<StateId, PinnedMove>> cameFrom{{at, {}}};
  for (std::deque<StateId> queue{at}; !queue.empty(); queue.pop_front()) {
    for (EdgeId id = graph.firstEdge(queue.front()); id != EdgeId::None; id = graph.edge(id).next) {
      const StateGraph::Edge& edge = graph.edge(id);
      if (!component.contains(edge.to)) {
        continue;
      }
      if (wanted(edge)) {
        std::vector<PinnedMove> backwards{edge.move};
        for (StateId state = queue.front(); state != at; state = cameFrom[state].first) {
          backwards.push_back(cameFrom[state].second);
        }
        cycle.moves.insert(cycle.moves.end(), backwards.rbegin(), backwards.rend());
        return edge.to;
      }
      if (cameFrom.try_emplace(edge.to, queue.front(), edge.move).second) {
        queue.push_back(edge.to);
      }
    }
  }
  return std::nullopt;
}

std::optional<FairCycle> fairCycleThrough(const StateGraph& graph, const Component& component, StateId entry) {
  FairCycle cycle{entry, {}};
  std::optional<StateId> at = entry;
  for (size_t index = 0; index < kActorCount && at; ++index) {
    const auto actor = static_cast<Actor>(index);
    const auto givesItsDue = [&](const StateGraph::Edge& edge) {
      return (edge.move.kind != MoveKind::Evict && actorOf(edge.move) == actor) || !graph.enabled(edge.to).has(actor);
    };
    at = graph.enabled(*at).has(actor) ? walkInside(graph, component, *at, givesItsDue, cycle) : at;
  }
  if (at && *at != entry) {
    at = walkInside(
        graph, component, *at, [&](const StateGraph::Edge& edge) { return edge.to == entry; }, cycle);
  }
  return at && !cycle.moves.empty() ? std::optional(cycle) : std::nullopt;
}

bool leadsToItself(const StateGraph& graph, StateId state) {
  EdgeId id = graph.firstEdge(state);
  while (id != EdgeId::None && graph.edge(id).to != state) {
    id = graph.edge(id).next;
  }
  return id != EdgeId::None;
}

}  // namespace

// Strongly connected components, by the path-based algorithm.
std::optional<FairCycle> findFairCycle(const StateGraph& graph) {
  constexpr size_t kUnseen = SIZE_MAX;
  constexpr size_t kAssigned = SIZE_MAX - 1;
  std::vector<size_t> place(graph.states(), kUnseen);
  std::vector<StateId> unassigned;
  std::vector<size_t> roots;
  std::vector<std::pair<StateId, EdgeId>> path;
  const auto enter = [&](StateId state) {
    roots.push_back(place[ordinal(state)] = unassigned.size());
    unassigned.push_back(state);
    path.emplace_back(state, graph.firstEdge(state));
  };
  if (graph.states() != 0) {
    enter(StateId::Start);
  }
  while (!path.empty()) {
    const auto [state, id] = path.back();
    if (id != EdgeId::None) {
      path.back().second = graph.edge(id).next;
      const StateId to = graph.edge(id).to;
      const size_t seen = to == StateId::None ? kAssigned : place[ordinal(to)];
      if (seen == kUnseen) {
        enter(to);
      }
      while (roots.back() > seen) {
        roots.pop_back();
      }
      continue;
    }
    path.pop_back();
    if (roots.back() != place[ordinal(state)]) {
      continue;
    }
    const auto members = std::span(unassigned).subspan(roots.back());
    if (members.size() > 1 || leadsToItself(graph, state)) {
      if (auto cycle = fairCycleThrough(graph, Component(members.begin(), members.end()), state)) {
        return cycle;
      }
    }
    std::for_each(members.begin(), members.end(), [&](StateId member) { place[ordinal(member)] = kAssigned; });
    unassigned.resize(roots.back());
    roots.pop_back();
  }
  return std::nullopt;
}

}  // namespace kfcheck
