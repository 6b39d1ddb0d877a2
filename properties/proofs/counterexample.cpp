#include "properties/proofs/counterexample.h"

#include <fmt/format.h>

#include <algorithm>

namespace kfcheck::proof {
namespace {

NamedValues inputsOf(const Witness& witness) {
  NamedValues inputs;
  for (const Choice& choice : witness.execution.choices) {
    inputs.emplace_back(choice.name, std::to_string(choice.taken));
  }
  for (const Term input : witness.execution.inputs) {
    inputs.emplace_back(witness.terms.variables()[input->value].name, std::to_string(witness.values[input->value]));
  }
  return inputs;
}

/// The term whose exact value was lost at `term`, if one was. Negative operands are taken to be meant.
Term lostAt(Term term, const Evaluator& values) {
  const Term first = term->args[0];
  const auto negative = [&](Term operand) { return asSigned(values[operand], operand->width) < 0; };
  switch (term->op) {
    case TermOp::Add:
    case TermOp::Mul: {
      const TermOp overflows = term->op == TermOp::Add ? TermOp::UAddOverflows : TermOp::UMulOverflows;
      const bool wraps = compute(overflows, term->width, values[first], values[term->args[1]]) != 0;
      return wraps && (term->op == TermOp::Mul ? term->width < kWordBits : !negative(term->args[1])) ? term : nullptr;
    }
    case TermOp::Extract:
      return term->value == 0 && values[term] != values[first] ? term : nullptr;
    case TermOp::SignExtend:
      return negative(first) ? first : nullptr;
    default:
      return nullptr;
  }
}

// The first line at which a value wrapped, or else the last that had a part in the failing value. For an offset that
// is the last product, since adding the base address is rarely at fault.
const CodePlace* placeToBlame(const Witness& witness) {
  const Goal& goal = witness.goal;
  if (goal.kind != Goal::Kind::Requirement) {
    return goal.place;
  }
  Evaluator values({&goal.failure, 1});
  values.run(witness.values);
  const auto originOf = [&](Term term) {
    const auto origin = witness.execution.origins.find(term);
    return origin != witness.execution.origins.end() ? origin->second : nullptr;
  };
  constexpr std::array kChecksOfSizes{Check::ArithOverflow, Check::ArithTruncation,   Check::ArithDivisionByZero,
                                      Check::ArithOffset,   Check::MemoryOutOfBounds, Check::MemoryViewLength};
  const bool aboutSizes = std::find(kChecksOfSizes.begin(), kChecksOfSizes.end(), goal.check) != kChecksOfSizes.end();
  const CodePlace* last = goal.place;
  const CodePlace* lastProduct = nullptr;
  for (const Term term : values.cone()) {
    if (const CodePlace* wrap = aboutSizes ? originOf(lostAt(term, values)) : nullptr) {
      return wrap;
    }
    if (const CodePlace* origin = originOf(term)) {
      last = origin;
      lastProduct = term->op == TermOp::Mul && !term->args[1]->isConstant() ? origin : lastProduct;
    }
  }
  return goal.check == Check::ArithOffset && lastProduct != nullptr ? lastProduct : last;
}

/// Puts the value of a note for each <name>, and true or false for each <name?>.
std::string fillIn(std::string text, const NamedValues& notes) {
  const auto replace = [&](const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
  };
  for (const auto& [name, value] : notes) {
    replace("<" + name + ">", value);
    replace("<" + name + "?>", value == "0" ? "false" : "true");
  }
  return text;
}

}  // namespace

LabelResult replayWitness(const ObligationProgram& program, const std::string& obligation, const Witness& witness) {
  const Goal& goal = witness.goal;
  LabelResult result{goal.check, goal.label, ProofStatus::Undecided};
  if (const CodePlace* place = placeToBlame(witness)) {
    result.code = program.locate(*place);
  }
  if (goal.kind == Goal::Kind::Lemma) {
    result.reason = "the proof needs this, and it does not hold";
    return result;
  }
  result.awaited = goal.kind == Goal::Kind::Hazard ? nameOf(goal.hazard).native : goal.label;
  result.inputs = inputsOf(witness);
  const NativeRun run = program.run(obligation, result.awaited, result.inputs);
  if (run.outcome != "failed") {
    result.reason = "a counterexample was found, but its native run " + run.outcome;
    return result;
  }
  result.status = ProofStatus::Refuted;
  for (const auto& note : run.notes) {
    if (note.first == "scenario") {
      result.scenario = fillIn(note.second, run.notes);
    } else {
      result.values.push_back(note);
    }
  }
  return result;
}

}  // namespace kfcheck::proof
