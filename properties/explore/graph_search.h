#pragma once

#include <unordered_set>

#include <set>
#include "properties/explore/explore.h"
#include "properties/explore/reduction.h"
#include "properties/explore/state_graph.h"
#include "properties/explore/state_reader.h"

namespace kfcheck {

/// Where a finding first came up.
struct Sighting {
  Finding finding;
  std::vector<PinnedMove> moves;
  /// None if it is not in the graph.
  StateId state = StateId::None;
};

/// Grows the state graph, a run at a time.
class GraphSearch : private Chooser, private Spectator, private MemoryObserver {
 public:
  GraphSearch(Runner& runner, const Case& prepared, const ExploreOptions& options)
      : runner_(runner), prepared_(prepared), options_(options), forgetting_(forgettingOf(options.reductions)) {}

  /// Makes open moves within a budget of pre-emptions. Returns false if it knows of none.
  bool runOnce(int budget);
  /// Starts again if a move has turned out not to be quiet, or a spent poll to matter, and says so.
  bool restartIfMistaken();

  StateGraph& graph() { return graph_; }
  [[nodiscard]] const std::vector<Sighting>& sightings() const { return sightings_; }
  [[nodiscard]] const std::set<Digest>& finalStates() const { return finalStates_; }
  [[nodiscard]] uint64_t movesMade() const { return movesMade_; }
  /// Why the graph does not hold everything, even with no move open.
  [[nodiscard]] std::optional<Exploration::Stop> gap() const { return gap_; }

 private:
  /// What lasts for one run.
  struct Run {
    Run(const Watched& seen, Checkers& checkers, MemoryDigest& memory, Forgetting forgetting)
        : watched(seen), reader(seen, checkers, memory, forgetting), recorder(seen) {}

    const Watched& watched;
    StateReader reader;
    FootprintRecorder recorder;
    Standpoint at;
    /// The move that is being made.
    EdgeId edge = EdgeId::None;
    Digest circumstances;
    bool quiet = false;
    size_t findingsSeen = 0;
    Ending ending = Ending::Abandoned;
    /// Once it is too deep, the run goes on to its end fairly, and off the record.
    std::optional<size_t> fairTurn;
  };

  void begin(const Watched& watched, Checkers& checkers) override;
  std::optional<Move> choose(std::span<const Move> enabled, Machine& machine) override;
  void runEnded(Ending ending) override;
  void end(const Watched& watched, Checkers& checkers) override;
  [[nodiscard]] uint32_t splitPosts() const override { return options_.splitPosts; }
  [[nodiscard]] bool cutsCountsShort() const override { return options_.cutsCountsShort; }
  void onRead(Range range) override;
  void onWrite(Range range) override;

  static Forgetting forgettingOf(Reductions reductions);
  void beginMove(EdgeId id);
  void endMove(bool last);
  /// These return false if the graph has the move lead elsewhere.
  bool arrive(std::span<const Move> enabled);
  bool arriveAt(StateId state);
  void openMoves(StateId state, std::span<const Move> enabled);
  void openEvictions(StateId state, Core& core);
  [[nodiscard]] PinnedMove eviction(CoreId core, Address line) const;
  void sight(const Finding& finding, StateId state);
  [[nodiscard]] bool isOpen(EdgeId id) const { return id == EdgeId::None || graph_.edge(id).to == StateId::None; }

  Runner& runner_;
  const Case& prepared_;
  const ExploreOptions& options_;
  Forgetting forgetting_;
  bool forgotTooMuch_ = false;
  StateGraph graph_;
  Reduction reduction_;
  MemoryDigest memory_;
  /// By circumstances: whether the move was quiet. It only orders the moves of a state.
  std::unordered_map<Digest, bool> wasQuiet_;
  std::vector<Sighting> sightings_;
  std::unordered_set<Digest> sighted_;
  std::set<Digest> finalStates_;
  std::optional<Exploration::Stop> gap_;
  uint64_t movesMade_ = 0;

  std::optional<Run> run_;
  int budget_ = 0;
  std::vector<EdgeId> route_;
  std::vector<PinnedMove> moves_;
  const MoveFootprint* footprint_ = nullptr;
};

}  // namespace kfcheck
