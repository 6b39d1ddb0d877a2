#pragma once

#include <deque>
#include <unordered_map>

#include "properties/explore/actors.h"
#include "properties/explore/digest.h"

namespace kfcheck {

enum class StateId : uint32_t { Start = 0, None = UINT32_MAX };
enum class EdgeId : uint32_t { None = UINT32_MAX };

/// A state, with the core that another would have to pre-empt there.
struct Standpoint {
  StateId state = StateId::Start;
  std::optional<CoreId> running;

  static constexpr size_t kPerState = kCoreCount + 1;
  [[nodiscard]] size_t variant() const { return running ? 1 + ordinal(*running) : 0; }
};

/// The states that have been seen, and the moves between them.
///
/// A core cannot be put back into a state, so each run starts afresh. The graph steers it through known states to moves
/// that are still open, and so one run tries many.
class StateGraph {
 public:
  struct Edge {
    PinnedMove move;
    /// None while the move is open.
    StateId to = StateId::None;
    EdgeId next = EdgeId::None;
    /// For an open move, whether it may be.
    bool quiet = false;
  };
  /// A budget of pre-emptions that is never used up.
  static constexpr int kUnbounded = 254;

  /// Also says whether the state is new.
  std::pair<StateId, bool> intern(Digest digest, ActorSet enabled, StateId from, EdgeId by);
  /// Does nothing if the state has the move already. The last to be added is tried first.
  void open(StateId from, PinnedMove move, bool mayBeQuiet);
  void close(EdgeId id, StateId to, bool quiet);
  void dropOpenMoves(StateId state);

  /// The moves up to and including an open one, last first, within a budget of pre-emptions. Empty if there are none.
  /// It remembers dead ends, and may be wrong about one that lies on a cycle or has gained a move.
  void findRoute(Standpoint from, int budget, std::vector<EdgeId>& route);
  void forgetDeadEnds();
  /// The same from the start, to an open move that lies as early as any. That leaves the run most to do afterwards.
  void findEarliestRoute(std::vector<EdgeId>& route);

  /// In pre-emptions. Quiet moves could be made at any time, so they do not count.
  [[nodiscard]] int costOf(Standpoint from, const Edge& edge) const {
    return !edge.quiet && enabled(from.state).preempts(edge.move, from.running) ? 1 : 0;
  }
  [[nodiscard]] Standpoint after(Standpoint from, const Edge& edge) const;

  [[nodiscard]] const Edge& edge(EdgeId id) const { return edges_[ordinal(id)]; }
  [[nodiscard]] EdgeId firstEdge(StateId state) const { return nodes_[ordinal(state)].first; }
  [[nodiscard]] ActorSet enabled(StateId state) const { return nodes_[ordinal(state)].enabled; }
  [[nodiscard]] size_t states() const { return nodes_.size(); }
  [[nodiscard]] uint64_t transitions() const { return transitions_; }
  /// With room for the searches of the graph itself.
  [[nodiscard]] uint64_t bytes() const;

 private:
  struct Node {
    EdgeId first = EdgeId::None;
    /// How it was first reached.
    StateId from = StateId::None;
    EdgeId by = EdgeId::None;
    uint32_t depth = 0;
    ActorSet enabled;
    /// By standpoint: budgets below this lead to no open move.
    std::array<uint8_t, Standpoint::kPerState> deadBelow{};
  };
  struct Frame {
    Standpoint at;
    int budget;
    EdgeId edge;
    uint8_t deadBefore;
  };

  void sendToBack(StateId state, EdgeId id);
  EdgeId& link(EdgeId id) { return edges_[ordinal(id)].next; }
  uint8_t& deadBelow(Standpoint at) { return nodes_[ordinal(at.state)].deadBelow[at.variant()]; }
  [[nodiscard]] EdgeId affordableOpenMove(Standpoint at, int budget) const;

  std::unordered_map<Digest, StateId> ids_;
  std::deque<Node> nodes_;
  std::deque<Edge> edges_;
  std::vector<EdgeId> spareEdges_;
  std::vector<Frame> frames_;
  /// By depth: the states that have had open moves, and may still.
  std::vector<std::vector<StateId>> unfinished_;
  uint64_t transitions_ = 0;
};

}  // namespace kfcheck
