// A loop is unrolled while its end is known. Otherwise it is summarised, if the obligation limits its turns: each cell
// that can be shown to move by a fixed step is a formula in the number of the turn, and any other is unknown.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "properties/proofs/execution/executor.h"

namespace kfcheck::proof {
namespace {

/// Of turns that may or may not be the last.
constexpr uint64_t kMaxOpenTurns = 128;

}  // namespace

void Executor::runLoop(Frame& frame, size_t head, State state) {
  const Block& block = frame.routine.blocks[head];
  const auto exitPaths = [&] {
    std::vector<Term> paths;
    for (const std::optional<State>& waiting : frame.waiting) {
      paths.push_back(waiting ? waiting->path : nullptr);
    }
    return paths;
  };
  std::optional<State> next = std::move(state);
  for (uint64_t openTurns = 0;;) {
    const std::vector<Term> before = exitPaths();
    next = runTurn(frame, head, std::move(*next));
    if (!next) {
      return;
    }
    if (exitPaths() == before) {
      continue;
    }
    if (turnLimit_ != nullptr && block.parameters.empty()) {
      summarise(frame, head, *next);
      return;
    }
    if (++openTurns >= 4 && std::has_single_bit(openTurns) && settings_.proves(next->path, terms_.truth(false))) {
      return;
    }
    if (openTurns == kMaxOpenTurns) {
      place_ = block.place;
      throw Untranslatable(fmt::format("a loop that can take more than {} turns", kMaxOpenTurns));
    }
  }
}

std::optional<Executor::State> Executor::runTurn(Frame& frame, size_t head, State state) {
  runBlock(frame, head, std::move(state));
  for (const size_t block : std::span(frame.routine.blocks[head].loop).subspan(1)) {
    runWaiting(frame, block);
  }
  return std::exchange(frame.waiting[head], std::nullopt);
}

std::optional<Executor::State> Executor::rehearseTurn(const Frame& frame, size_t head, State state) {
  Frame scratch{frame.routine, frame.registers, std::vector<std::optional<State>>(frame.waiting.size())};
  const size_t goals = execution_.goals.size();
  std::optional<State> next = runTurn(scratch, head, std::move(state));
  execution_.goals.resize(goals);
  return next;
}

// Turns 0 and 1 run as they are. Any later turn starts from a rehearsal of the turn before it, which supplies the fact
// that the loop went on, and the latest values of the cells that have no formula.
void Executor::summarise(Frame& frame, size_t head, const State& turnOne) {
  const Block& block = frame.routine.blocks[head];
  const std::optional<State> turnTwo = runTurn(frame, head, turnOne);
  if (!turnTwo) {
    return;
  }
  execution_.summarisedLoop = true;
  requireLoopEnds(block, turnTwo->path, terms_.binary(TermOp::ULess, turnLimit_, terms_.constant(2)));

  const Term turn =
      terms_.variable({fmt::format("turn.{}", serial_++), Variable::Kind::LoopTurn, 2, maskOf(kWordBits)});
  const Term withinLimit = terms_.negation(terms_.binary(TermOp::ULess, turnLimit_, turn));
  const State start{terms_.extendPath(turnTwo->path, withinLimit), turnTwo->memory, {}};
  const Term turnBefore = terms_.binary(TermOp::Sub, turn, terms_.constant(1));

  Summary summary = guessSummary(frame, head, turnOne, start);
  const bool trusted = settings_.loops == LoopTreatment::TrustGuess;
  std::optional<State> current;
  for (bool settled = false; !settled;) {
    const State previous = stateInTurn(summary, start, turnBefore);
    current = rehearseTurn(frame, head, previous);
    if (!current) {
      return;
    }
    settled = trusted || !weakenSummary(summary, previous, *current, turn);
  }
  std::erase_if(summary, [&](const auto& entry) { return trusted || entry.second.step == nullptr; });
  if (const std::optional<State> after = runTurn(frame, head, stateInTurn(summary, *current, turn))) {
    requireLoopEnds(block, after->path, terms_.binary(TermOp::Equal, turn, turnLimit_));
  }
}

// A cell that each turn writes before reading it needs no formula, and looking for one would cost a query.
Executor::Summary Executor::guessSummary(const Frame& frame, size_t head, const State& turnOne, const State& turnTwo) {
  Summary summary;
  for (const Cell& cell : turnOne.memory.differences(turnTwo.memory)) {
    summary[cell] = {turnOne.memory.read(cell)};
  }
  const State arbitrary = stateInTurn(summary, turnTwo, nullptr);
  const std::optional<State> next = rehearseTurn(frame, head, arbitrary);
  if (!next) {
    return summary;
  }
  std::vector<Term> outcome{next->path};
  for (const auto& [cell, progression] : summary) {
    outcome.push_back(next->memory.read(cell));
  }
  const std::vector<Term> used = coneOf(outcome);
  for (auto& [cell, progression] : summary) {
    if (std::find(used.begin(), used.end(), arbitrary.memory.read(cell)) != used.end()) {
      progression.step = terms_.binary(TermOp::Sub, turnTwo.memory.read(cell), progression.inTurnOne);
    }
  }
  return summary;
}

// The induction step. Returns true if it failed for some cell, which is unknown from then on.
bool Executor::weakenSummary(Summary& summary, const State& before, const State& after, Term turn) {
  bool weakened = false;
  for (auto& [cell, progression] : summary) {
    if (progression.step != nullptr &&
        !settings_.proves(after.path,
                          terms_.binary(TermOp::Equal, after.memory.read(cell), valueInTurn(progression, turn)))) {
      progression.step = nullptr;
      weakened = true;
    }
  }
  for (const Cell& changed : before.memory.differences(after.memory)) {
    const auto covers = [&](const auto& entry) {
      const Cell& cell = entry.first;
      return cell.object == changed.object && cell.offset <= changed.offset &&
             changed.offset + changed.bytes <= cell.offset + cell.bytes;
    };
    if (std::none_of(summary.begin(), summary.end(), covers)) {
      summary[changed] = {};
      weakened = true;
    }
  }
  return weakened;
}

Executor::State Executor::stateInTurn(const Summary& summary, State state, Term turn) {
  for (const auto& [cell, progression] : summary) {
    state.memory.write(cell, progression.step != nullptr
                                 ? valueInTurn(progression, turn)
                                 : terms_.unknown(fmt::format("varying.{}", serial_++), 8 * cell.bytes));
  }
  return state;
}

Term Executor::valueInTurn(const Progression& progression, Term turn) {
  const Term steps = terms_.resize(terms_.binary(TermOp::Sub, turn, terms_.constant(1)), progression.step->width);
  return terms_.binary(TermOp::Add, progression.inTurnOne, terms_.binary(TermOp::Mul, steps, progression.step));
}

void Executor::requireLoopEnds(const Block& head, Term path, Term goesOnTooLong) {
  execution_.goals.push_back({.kind = Goal::Kind::Lemma,
                              .label = "each loop ends within the stated number of turns",
                              .path = path,
                              .failure = goesOnTooLong,
                              .place = head.place});
}

}  // namespace kfcheck::proof
