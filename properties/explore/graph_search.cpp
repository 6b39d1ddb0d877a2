#include "properties/explore/graph_search.h"

#include <algorithm>

#include <utility>
#include "harness/sim/arena.h"
#include "harness/sim/pinned_chooser.h"

namespace kfcheck {
namespace {

/// Half of the least that the runner allows, so that an unfair schedule is never taken for a livelock.
constexpr size_t kDeepestRun = 50'000;

/// The memory outlives a search, however that ends.
struct ObserverRemover {
  ~ObserverRemover() { Arena::memory().observe(nullptr); }
};

}  // namespace

Forgetting GraphSearch::forgettingOf(Reductions reductions) {
  // A search that tries every eviction must know every cached line.
  const Forgetting most = reductions.reduces ? Forgetting::HistoryAndSpentPolls : Forgetting::History;
  return reductions.forgets ? most : Forgetting::Nothing;
}

bool GraphSearch::runOnce(int budget) {
  if (graph_.states() != 0) {
    budget == StateGraph::kUnbounded ? graph_.findEarliestRoute(route_) : graph_.findRoute({}, budget, route_);
    if (route_.empty()) {
      return false;
    }
  }
  budget_ = budget;
  moves_.clear();
  reduction_.beginRun();
  const ObserverRemover remover;
  for (const Finding& finding :
       runner_.run(prepared_, prepared_.scenario.seed.value_or(options_.seed), *this, this).findings) {
    sight(finding, StateId::None);
  }
  // A program of cube instructions has no choices.
  if (graph_.states() == 0) {
    finalStates_.emplace();
    graph_.intern({}, {}, StateId::None, EdgeId::None);
  }
  return true;
}

bool GraphSearch::restartIfMistaken() {
  if (!reduction_.learn() && !forgotTooMuch_) {
    return false;
  }
  forgetting_ = std::exchange(forgotTooMuch_, false) ? Forgetting::History : forgetting_;
  gap_ = gap_ == Exploration::Stop::HiddenState ? std::nullopt : gap_;
  graph_ = {};
  route_.clear();
  wasQuiet_.clear();
  for (Sighting& sighting : sightings_) {
    sighting.state = StateId::None;
  }
  return true;
}

void GraphSearch::begin(const Watched& watched, Checkers& checkers) {
  run_.emplace(watched, checkers, memory_, forgetting_);
  watched.machine.memory().observe(this);
}

void GraphSearch::onRead(Range range) {
  run_->reader.onRead(range);
  run_->recorder.onRead(range);
}

void GraphSearch::onWrite(Range range) {
  run_->reader.onWrite(range);
  run_->recorder.onWrite(range);
}

std::optional<Move> GraphSearch::choose(std::span<const Move> enabled, Machine& machine) {
  if (!run_) {
    return enabled.front();
  }
  Run& run = *run_;
  if (run.fairTurn) {
    return enabled[scramble(++*run.fairTurn) % enabled.size()];
  }
  endMove(false);
  if (!arrive(enabled)) {
    gap_ = Exploration::Stop::HiddenState;
    return std::nullopt;
  }
  if (moves_.size() >= kDeepestRun) {
    gap_ = Exploration::Stop::TooDeep;
    machine.memory().observe(nullptr);
    run.fairTurn = 0;
    return enabled.front();
  }
  if (route_.empty()) {
    graph_.findRoute(run.at, budget_, route_);
  }
  if (route_.empty()) {
    return std::nullopt;
  }
  const EdgeId id = route_.back();
  route_.pop_back();
  const std::optional<Move> move = unpin(graph_.edge(id).move, enabled, machine);
  move ? beginMove(id) : void(gap_ = Exploration::Stop::HiddenState);
  return move;
}

void GraphSearch::beginMove(EdgeId id) {
  const PinnedMove move = graph_.edge(id).move;
  run_->edge = id;
  if (isOpen(id)) {
    run_->circumstances = run_->reader.circumstances(move);
  }
  run_->reader.beginMove(move);
  run_->recorder.beginMove(move, run_->reader.pending(move.core));
  moves_.push_back(move);
  ++movesMade_;
}

void GraphSearch::endMove(bool last) {
  Run& run = *run_;
  if (run.edge == EdgeId::None) {
    return;
  }
  run.reader.endMove();
  footprint_ = &run.recorder.endMove();
  run.quiet = graph_.edge(run.edge).quiet;
  if (isOpen(run.edge)) {
    run.quiet = options_.reductions.reduces && !last && reduction_.isQuiet(*footprint_);
    reduction_.findRaces(*footprint_);
    if (footprint_->move.kind != MoveKind::Evict) {
      wasQuiet_[run.circumstances] = run.quiet;
    }
  }
  reduction_.account(*footprint_, run.quiet);
}

bool GraphSearch::arrive(std::span<const Move> enabled) {
  const ActorSet actors(enabled);
  if (!isOpen(run_->edge) && !options_.audits) {
    const StateId known = graph_.edge(run_->edge).to;
    return graph_.enabled(known) == actors && arriveAt(known);
  }
  const auto [state, isNew] =
      graph_.intern(run_->reader.state().add(reduction_.claims()), actors, run_->at.state, run_->edge);
  if (isNew) {
    openMoves(state, enabled);
  }
  return arriveAt(state) && graph_.enabled(state) == actors;
}

bool GraphSearch::arriveAt(StateId state) {
  Run& run = *run_;
  if (run.edge != EdgeId::None) {
    if (isOpen(run.edge)) {
      graph_.close(run.edge, state, run.quiet);
      if (run.quiet) {
        graph_.dropOpenMoves(run.at.state);
      } else {
        // A quiet move has claimed its lines, so it would fetch the same bytes again.
        for (const Address line : footprint_->reliedOn) {
          graph_.open(run.at.state, eviction(footprint_->move.core, line), false);
        }
      }
    }
    const StateGraph::Edge& edge = graph_.edge(std::exchange(run.edge, EdgeId::None));
    if (edge.to != state) {
      return false;
    }
    budget_ -= budget_ == StateGraph::kUnbounded ? 0 : graph_.costOf(run.at, edge);
    run.at = graph_.after(run.at, edge);
  }
  for (const std::vector<Finding>& all = run.watched.findings.all(); run.findingsSeen < all.size();) {
    sight(all[run.findingsSeen++], state);
  }
  return true;
}

PinnedMove GraphSearch::eviction(CoreId core, Address line) const {
  return {MoveKind::Evict, core, static_cast<uint32_t>(line - run_->watched.machine.map().workspace.begin)};
}

// A clean line's eviction waits until a move turns out to rely on the line, and so does one that a dcci is about to
// make.
void GraphSearch::openEvictions(StateId state, Core& core) {
  const CoreHistories::Pending& pending = run_->reader.pending(core.id());
  for (const CachedLine& line : core.cache().lines()) {
    const bool leaving = pending.operation == Operation::Dcci && pending.range.begin == line.address;
    if (!options_.reductions.reduces || (line.dirtyBytes != 0 && !leaving)) {
      graph_.open(state, eviction(core.id(), line.address), false);
    }
  }
}

void GraphSearch::openMoves(StateId state, std::span<const Move> enabled) {
  Machine& machine = run_->watched.machine;
  for (const CoreId core : kCores) {
    openEvictions(state, machine.core(core));
  }
  // The likeliest to be quiet go in last, and are tried first. Then the others need not be.
  std::array<std::optional<bool>, kActorCount> guesses;
  for (const Move each : enabled) {
    const PinnedMove move = pin(each, machine);
    std::optional<bool>& quiet = guesses[ordinal(actorOf(move))];
    if (!options_.reductions.reduces || (pipeOf(move) && run_->recorder.isContendedLanding(move))) {
      quiet = false;
    } else if (const auto known = wasQuiet_.find(run_->reader.circumstances(move)); known != wasQuiet_.end()) {
      quiet = known->second;
    }
  }
  for (const std::optional<bool> guess : {std::optional(false), std::optional<bool>(), std::optional(true)}) {
    for (const Move each : enabled) {
      if (const PinnedMove move = pin(each, machine); guesses[ordinal(actorOf(move))] == guess) {
        graph_.open(state, move, guess.value_or(true));
      }
    }
  }
}

void GraphSearch::runEnded(Ending ending) {
  if (!run_) {
    return;
  }
  run_->watched.machine.memory().observe(nullptr);
  run_->ending = run_->fairTurn ? Ending::Abandoned : ending;
  if (run_->ending != Ending::Abandoned) {
    endMove(true);
  }
}

void GraphSearch::end(const Watched& /*watched*/, Checkers& /*checkers*/) {
  if (run_ && run_->ending != Ending::Abandoned) {
    const Digest outcome = run_->reader.outcome(run_->ending);
    finalStates_.insert(outcome);
    if (!arriveAt(graph_.intern(outcome, {}, run_->at.state, run_->edge).first)) {
      gap_ = Exploration::Stop::HiddenState;
    }
  }
  forgotTooMuch_ = run_ && run_->reader.forgotTooMuch();
  run_.reset();
}

void GraphSearch::sight(const Finding& finding, StateId state) {
  if (sighted_.insert(digestOf(finding)).second) {
    sightings_.push_back({finding, moves_, state});
  }
}

}  // namespace kfcheck
