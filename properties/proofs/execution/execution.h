// Runs compiled code on unknown inputs. Both sides of a branch are taken, and merged where they meet.
#pragma once

#include "properties/proofs/execution/memory.h"

#include "harness/checks/check.h"

namespace kfcheck::proof {

struct HazardName {
  Check check;
  const char* label;
  /// As obligations/native.cpp knows it.
  const char* native;
};

inline const HazardName& nameOf(Hazard hazard) {
  static constexpr std::array<HazardName, 6> kNames{
      {{Check::ArithOverflow, "no signed arithmetic overflows", "signed-overflow"},
       {Check::ArithDivisionByZero, "nothing is divided by zero", "division-by-zero"},
       {Check::ArithOverflow, "no shift is as wide as its operand", "shift-too-far"},
       {Check::MemoryOutOfBounds, "every access stays inside its object", "outside-object"},
       {Check::CrashSanitizer, "no trap is reached", "trap"},
       {Check::CrashAssertion, "no assertion fails", "assertion"}}};
  return kNames[static_cast<size_t>(hazard)];
}

/// One place where something must not happen.
struct Goal {
  enum class Kind : uint8_t {
    Requirement,
    /// A step that the proof needs. If it fails, nothing is shown either way.
    Lemma,
    Hazard,
  };

  Kind kind = Kind::Requirement;
  Check check = Check::None;
  /// Goals with one label stand or fall together.
  std::string label;
  Hazard hazard = Hazard::Trap;
  Term path = nullptr;
  Term failure = nullptr;
  /// The line under test that ran last.
  const CodePlace* place = nullptr;
};

/// One option of a `choose`.
struct Choice {
  std::string name;
  uint64_t taken = 0;
  uint64_t options = 0;
};

/// One case of an obligation, as formulas.
struct Execution {
  std::vector<Choice> choices;
  std::vector<Term> inputs;
  std::vector<Goal> goals;
  /// Each holds on every run that counts.
  std::vector<Term> assumptions;
  std::vector<std::string> assumptionTexts;
  std::vector<std::pair<std::string, Term>> notes;
  /// Of reaching the end.
  Term path = nullptr;
  bool summarisedLoop = false;
  /// The line under test that first computed a term.
  std::unordered_map<Term, const CodePlace*> origins;
};

/// What is done with a loop whose end is unknown, if the obligation limits its turns.
enum class LoopTreatment : uint8_t {
  Summarise,
  /// Takes the guessed steps for granted up to the turn before. That proves nothing, but finds the first turn in which
  /// a guess fails, however late it is.
  TrustGuess,
  /// Only runs of at most kUnrolledTurns count.
  Unroll,
};

constexpr uint64_t kUnrolledTurns = 6;

struct ExecutionSettings {
  /// The first choices to take. Later ones take option 0.
  std::vector<Choice> choices;
  LoopTreatment loops = LoopTreatment::Summarise;
  /// True only if the condition is sure to hold on the path.
  std::function<bool(Term path, Term condition)> proves;
};

/// `routine` is the address of a function without parameters. Throws Untranslatable.
Execution execute(const IrModule& module, uint64_t routine, Terms& terms, const ExecutionSettings& settings);

/// Moves on to the next combination of options. Returns false after the last.
bool nextCase(std::vector<Choice>& choices);

/// What OBLIGATION declares.
struct Declaration {
  std::string name;
  std::string claim;
  uint64_t routine = 0;
};

std::vector<Declaration> declarationsOf(const IrModule& module);

}  // namespace kfcheck::proof
