// The inside of execute(). executor.cpp has the instructions, loops.cpp the loops, primitives.cpp the calls of
// obligations/obligation.h.
#pragma once

#include "properties/proofs/execution/execution.h"

namespace kfcheck::proof {

class Executor {
 public:
  Executor(const IrModule& module, Terms& terms, const ExecutionSettings& settings)
      : module_(module), terms_(terms), settings_(settings) {}

  Execution run(uint64_t routine);

 private:
  struct State {
    Term path;
    SymbolicMemory memory;
    /// On their way to a block's parameters, or back to the caller.
    std::vector<Term> carried;

    [[nodiscard]] bool isDead() const { return path->is(0); }
  };

  struct Frame {
    const Routine& routine;
    std::vector<Term> registers;
    /// For each block, the runs that have come to it. The last entry is for those that have returned.
    std::vector<std::optional<State>> waiting;
  };

  /// How a cell changes from one turn of a loop to the next.
  struct Progression {
    Term inTurnOne = nullptr;
    /// Null if the cell is not known to change by a fixed step.
    Term step = nullptr;
  };
  using Summary = std::map<Cell, Progression>;

  void call(Term callee, const std::vector<Term>& arguments, State& state);
  void runBlock(Frame& frame, size_t index, State state);
  void runWaiting(Frame& frame, size_t index);
  void arrive(std::optional<State>& waiting, State state);
  void step(Frame& frame, const Instruction& instruction, State& state);
  Term resultOf(const Instruction& instruction, const std::array<Term, 3>& operands, State& state);
  void moveBytes(const Instruction& instruction, const std::array<Term, 3>& operands, State& state);
  Term valueOf(const Frame& frame, const Operand& operand);
  std::vector<Term> valuesOf(const Frame& frame, std::span<const Operand> operands);
  void guard(Hazard hazard, const State& state, Term strikes);
  [[nodiscard]] std::string here() const;

  void runLoop(Frame& frame, size_t head, State state);
  /// Returns the runs that go round again.
  std::optional<State> runTurn(Frame& frame, size_t head, State state);
  /// The same, but the turn's goals and exits are forgotten.
  std::optional<State> rehearseTurn(const Frame& frame, size_t head, State state);
  void summarise(Frame& frame, size_t head, const State& turnOne);
  Summary guessSummary(const Frame& frame, size_t head, const State& turnOne, const State& turnTwo);
  bool weakenSummary(Summary& summary, const State& before, const State& after, Term turn);
  State stateInTurn(const Summary& summary, State state, Term turn);
  Term valueInTurn(const Progression& progression, Term turn);
  void requireLoopEnds(const Block& head, Term path, Term goesOnTooLong);

  void callPrimitive(const std::string& name, const std::vector<Term>& arguments, State& state);
  Term choose(const std::string& name, uint64_t options);
  void assume(State& state, Term condition, const std::string& text);

  const IrModule& module_;
  Terms& terms_;
  const ExecutionSettings& settings_;
  Execution execution_;
  const CodePlace* place_ = nullptr;
  const CodePlace* placeUnderTest_ = nullptr;
  /// What the obligation says no loop exceeds.
  Term turnLimit_ = nullptr;
  uint64_t serial_ = module_.globals.size();
  uint64_t steps_ = 0;
  unsigned depth_ = 0;
};

}  // namespace kfcheck::proof
