#include "properties/explore/cheapest_paths.h"

#include <algorithm>

namespace kfcheck {
namespace {

/// Visits standpoints in the order of the pre-emptions that lead to them.
class CheapestFirst {
 public:
  struct Arrival {
    Standpoint at;
    int cost = 0;
  };

  explicit CheapestFirst(const StateGraph& graph) : graph_(graph), best_(graph.states() * Standpoint::kPerState) {
    if (graph.states() != 0) {
      best_.front().cost = 0;
      queue_.emplace_back();
    }
  }

  /// The first arrival that `wanted` accepts. One that has made an open move has no state.
  template <class Wanted>
  std::optional<Arrival> find(Wanted wanted) {
    while (!queue_.empty()) {
      const Arrival here = queue_.front();
      queue_.pop_front();
      if (wanted(here.at.state)) {
        return here;
      }
      if (here.at.state != StateId::None && here.cost == best_[indexOf(here.at)].cost) {
        leave(here);
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<PinnedMove> pathTo(Standpoint goal) const {
    std::vector<PinnedMove> path;
    for (size_t at = indexOf(goal); best_[at].edge != EdgeId::None; at = best_[at].from) {
      path.push_back(graph_.edge(best_[at].edge).move);
    }
    std::reverse(path.begin(), path.end());
    return path;
  }

 private:
  struct Best {
    int cost = INT32_MAX;
    uint32_t from = 0;
    EdgeId edge = EdgeId::None;
  };

  static size_t indexOf(Standpoint at) { return ordinal(at.state) * Standpoint::kPerState + at.variant(); }

  void leave(Arrival here) {
    for (EdgeId id = graph_.firstEdge(here.at.state); id != EdgeId::None; id = graph_.edge(id).next) {
      const StateGraph::Edge& edge = graph_.edge(id);
      Arrival next{{StateId::None}, here.cost + graph_.costOf(here.at, edge)};
      if (edge.to != StateId::None) {
        next.at = graph_.after(here.at, edge);
        Best& best = best_[indexOf(next.at)];
        if (best.cost <= next.cost) {
          continue;
        }
        best = {next.cost, static_cast<uint32_t>(indexOf(here.at)), id};
      }
      next.cost == here.cost ? queue_.push_front(next) : queue_.push_back(next);
    }
  }

  const StateGraph& graph_;
  std::vector<Best> best_;
  std::deque<Arrival> queue_;
};

}  // namespace

std::optional<int> cheapestOpenMove(const StateGraph& graph) {
  const auto arrival = CheapestFirst(graph).find([](StateId state) { return state == StateId::None; });
  return arrival ? std::optional(arrival->cost) : std::nullopt;
}

std::vector<PinnedMove> cheapestPath(const StateGraph& graph, StateId goal) {
  CheapestFirst search(graph);
  return search.pathTo(search.find([&](StateId state) { return state == goal; }).value().at);
}

}  // namespace kfcheck
