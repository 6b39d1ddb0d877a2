// The meaning of the functions that obligations/obligation.h declares. obligations/native.cpp gives them their other
// one.
#include <algorithm>

#include "properties/proofs/execution/executor.h"

namespace kfcheck::proof {
namespace {

uint64_t knownValue(Term term) {
  if (!term->isConstant()) {
    throw Untranslatable("a range that is not constant");
  }
  return term->value;
}

}  // namespace

void Executor::callPrimitive(const std::string& name, const std::vector<Term>& arguments, State& state) {
  const auto text = [&](size_t index) { return state.memory.text(arguments.at(index)); };
  if (name == "kfcheckAny") {
    const Variable input{text(0), Variable::Kind::Input, knownValue(arguments.at(1)), knownValue(arguments.at(2))};
    if (input.least > input.most) {
      state.path = terms_.truth(false);
    }
    state.carried = {terms_.variable(input)};
    execution_.inputs.push_back(state.carried.front());
  } else if (name == "kfcheckChoose") {
    state.carried = {choose(text(0), knownValue(arguments.at(1)))};
  } else if (name == "kfcheckAssume") {
    assume(state, arguments.at(0), text(1));
  } else if (name == "kfcheckRequire") {
    const auto check = static_cast<Check>(knownValue(arguments.at(1)));
    execution_.goals.push_back({.kind = check == Check::None ? Goal::Kind::Lemma : Goal::Kind::Requirement,
                                .check = check,
                                .label = text(2),
                                .path = state.path,
                                .failure = terms_.negation(arguments.at(0)),
                                .place = placeUnderTest_});
  } else if (name == "kfcheckAssert") {
    guard(Hazard::Assertion, state, terms_.negation(arguments.at(0)));
  } else if (name == "kfcheckNote") {
    execution_.notes.emplace_back(text(0), arguments.at(1));
  } else if (name == "kfcheckLimitTurns" && settings_.loops == LoopTreatment::Unroll) {
    const Term tooMany = terms_.binary(TermOp::ULess, terms_.constant(kUnrolledTurns), arguments.at(0));
    assume(state, terms_.negation(tooMany), "");
  } else if (name == "kfcheckLimitTurns") {
    turnLimit_ = arguments.at(0);
  } else if (name == "__cxa_atexit") {
    state.carried = {terms_.constant(0, 32)};
  } else if (name != "kfcheckDescribe") {
    throw Untranslatable("a call of the external function " + name);
  }
}

Term Executor::choose(const std::string& name, uint64_t options) {
  std::vector<Choice>& made = execution_.choices;
  const auto earlier =
      std::find_if(made.begin(), made.end(), [&](const Choice& choice) { return choice.name == name; });
  if (earlier != made.end()) {
    return terms_.constant(earlier->taken);
  }
  const uint64_t taken = made.size() < settings_.choices.size() ? settings_.choices[made.size()].taken : 0;
  made.push_back({name, taken, options});
  return terms_.constant(taken);
}

void Executor::assume(State& state, Term condition, const std::string& text) {
  execution_.assumptions.push_back(terms_.binary(TermOp::Or, terms_.negation(state.path), condition));
  if (!text.empty()) {
    execution_.assumptionTexts.push_back(condition->is(1) ? text + " (by construction)" : text);
  }
  state.path = terms_.extendPath(state.path, condition);
}

bool nextCase(std::vector<Choice>& choices) {
  while (!choices.empty() && ++choices.back().taken >= choices.back().options) {
    choices.pop_back();
  }
  return !choices.empty();
}

std::vector<Declaration> declarationsOf(const IrModule& module) {
  Terms terms;
  const SymbolicMemory memory(terms, module);
  std::vector<Declaration> declarations;
  for (size_t index = 0; index < module.globals.size(); ++index) {
    if (module.globals[index].name.starts_with("kfcheckObligation_")) {
      const auto word = [&](uint64_t member) { return memory.read({index, 8 * member, 8}); };
      declarations.push_back({memory.text(word(0)), memory.text(word(1)), word(2)->value});
    }
  }
  return declarations;
}

}  // namespace kfcheck::proof
