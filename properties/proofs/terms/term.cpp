#include "properties/proofs/terms/term.h"

#include <algorithm>
#include <bit>

namespace kfcheck::proof {
namespace {

/// An operation moves into a tree of selects with at most this many constants.
constexpr unsigned kFewChoices = 8;

bool commutes(TermOp op) {
  return op == TermOp::Add || op == TermOp::Mul || op == TermOp::And || op == TermOp::Or || op == TermOp::Xor ||
         op == TermOp::Equal || op == TermOp::SAddOverflows || op == TermOp::SMulOverflows ||
         op == TermOp::UAddOverflows || op == TermOp::UMulOverflows;
}

bool isNonlinear(const Node& node) {
  const bool product = node.op == TermOp::Mul || node.op == TermOp::SMulOverflows || node.op == TermOp::UMulOverflows;
  const bool quotient = node.op >= TermOp::UDiv && node.op <= TermOp::SRem;
  return ((product || quotient) && !node.args[1]->isConstant()) ||
         std::any_of(node.args.begin(), node.args.end(), [](Term arg) { return arg != nullptr && arg->nonlinear; });
}

bool hasFewChoices(Term term) {
  return term->op == TermOp::Select && term->choices != 0 && term->choices <= kFewChoices;
}

}  // namespace

size_t Terms::SameShape::operator()(Term term) const {
  uint64_t hash = term->value * 131 + static_cast<uint64_t>(term->op) * 67 + term->width;
  for (const Term arg : term->args) {
    hash = (hash ^ hash >> 29) * 0x9E3779B97F4A7C15 + (arg != nullptr ? arg->id : 0);
  }
  return hash;
}

bool Terms::SameShape::operator()(Term left, Term right) const {
  return left->op == right->op && left->width == right->width && left->value == right->value &&
         left->args == right->args;
}

Term Terms::intern(Node node) {
  if (const auto found = interned_.find(&node); found != interned_.end()) {
    return *found;
  }
  node.id = static_cast<uint32_t>(nodes_.size());
  node.nonlinear = isNonlinear(node);
  if (node.isConstant()) {
    node.choices = 1;
  } else if (node.op == TermOp::Select && node.args[1]->choices != 0 && node.args[2]->choices != 0) {
    node.choices = std::min(node.args[1]->choices + node.args[2]->choices, kFewChoices + 1);
  }
  return *interned_.insert(&nodes_.emplace_back(node)).first;
}

Term Terms::constant(uint64_t value, unsigned width) {
  return intern({TermOp::Constant, width, value & maskOf(width)});
}

Term Terms::variable(const Variable& variable, unsigned width) {
  Term& term =
      variablesByName_[variable.name + " " + std::to_string(variable.least) + " " + std::to_string(variable.most)];
  if (term == nullptr) {
    term = intern({TermOp::Variable, width, variables_.size()});
    variables_.push_back(variable);
  }
  return term;
}

Term Terms::binary(TermOp op, Term left, Term right) {
  const unsigned width = isPredicate(op) ? 1 : left->width;
  if (left->isConstant() && right->isConstant()) {
    return constant(compute(op, left->width, left->value, right->value), width);
  }
  if (commutes(op) && (left->isConstant() || (!right->isConstant() && right->id < left->id))) {
    std::swap(left, right);
  }
  if (const Term simpler = right->isConstant() ? withConstant(op, left, right) : nullptr) {
    return simpler;
  }
  if (const Term simpler = left == right ? withItself(op, left) : nullptr) {
    return simpler;
  }
  const bool bitwise = op == TermOp::And || op == TermOp::Or || op == TermOp::Xor;
  if (bitwise && left->op == TermOp::ZeroExtend && right->op == TermOp::ZeroExtend &&
      left->args[0]->width == right->args[0]->width) {
    return resize(binary(op, left->args[0], right->args[0]), width);
  }
  return intern({op, width, 0, {left, right}});
}

Term Terms::withConstant(TermOp op, Term left, Term right) {
  const uint64_t value = right->value;
  const unsigned width = left->width;
  if (hasFewChoices(left)) {
    return select(left->args[0], binary(op, left->args[1], right), binary(op, left->args[2], right));
  }
  switch (op) {
    case TermOp::Add:
    case TermOp::Xor:
      if (left->op == op && left->args[1]->isConstant()) {
        return binary(op, left->args[0], binary(op, left->args[1], right));
      }
      return value == 0 ? left : nullptr;
    case TermOp::Sub:
      return binary(TermOp::Add, left, constant(-value, width));
    case TermOp::Mul:
      return value == 0 ? right : value == 1 ? left : nullptr;
    case TermOp::UDiv:
    case TermOp::SDiv:
      return value == 1 ? left : nullptr;
    case TermOp::Shl:
      return binary(TermOp::Mul, left, constant(compute(op, width, 1, value), width));
    case TermOp::LShr:
      return value >= width
                 ? constant(0, width)
                 : resize(extract(left, static_cast<unsigned>(value), width - static_cast<unsigned>(value)), width);
    case TermOp::And:
      if (value != 0 && (value & (value + 1)) == 0) {
        return resize(extract(left, 0, static_cast<unsigned>(std::popcount(value))), width);
      }
      return value == 0 ? right : nullptr;
    case TermOp::Or:
      return value == 0 ? left : value == maskOf(width) ? right : nullptr;
    case TermOp::Equal:
      if (left->op == TermOp::ZeroExtend) {
        const Term narrow = left->args[0];
        return value > maskOf(narrow->width) ? truth(false) : binary(op, narrow, constant(value, narrow->width));
      }
      return width != 1 ? nullptr : value == 1 ? left : negation(left);
    case TermOp::ULess:
    case TermOp::SAddOverflows:
    case TermOp::SSubOverflows:
    case TermOp::UAddOverflows:
      return value == 0 ? truth(false) : nullptr;
    case TermOp::SMulOverflows:
    case TermOp::UMulOverflows:
      return value <= 1 ? truth(false) : nullptr;
    default:
      return nullptr;
  }
}

Term Terms::withItself(TermOp op, Term term) {
  switch (op) {
    case TermOp::And:
    case TermOp::Or:
      return term;
    case TermOp::Sub:
    case TermOp::Xor:
      return constant(0, term->width);
    case TermOp::Equal:
    case TermOp::ULess:
    case TermOp::SLess:
      return truth(op == TermOp::Equal);
    default:
      return nullptr;
  }
}

Term Terms::select(Term condition, Term ifTrue, Term ifFalse) {
  if (condition->is(1) || ifTrue == ifFalse) {
    return ifTrue;
  }
  if (condition->is(0)) {
    return ifFalse;
  }
  if (ifTrue->width == 1 && ifTrue->isConstant()) {
    return ifTrue->is(1) ? binary(TermOp::Or, condition, ifFalse) : binary(TermOp::And, negation(condition), ifFalse);
  }
  if (ifTrue->width == 1 && ifFalse->isConstant()) {
    return select(negation(condition), ifFalse, ifTrue);
  }
  return intern({TermOp::Select, ifTrue->width, 0, {condition, ifTrue, ifFalse}});
}

Term Terms::resize(Term term, unsigned width, TermOp extension) {
  if (width <= term->width) {
    return extract(term, 0, width);
  }
  if (term->isConstant()) {
    const bool bySign = extension == TermOp::SignExtend;
    return constant(bySign ? static_cast<uint64_t>(asSigned(term->value, term->width)) : term->value, width);
  }
  if (hasFewChoices(term)) {
    return select(term->args[0], resize(term->args[1], width, extension), resize(term->args[2], width, extension));
  }
  if (term->op == TermOp::ZeroExtend || term->op == extension) {
    return resize(term->args[0], width, term->op);
  }
  return intern({extension, width, 0, {term}});
}

// Seeing through concatenations matters most: a small struct travels as one word, and is taken apart again.
Term Terms::extract(Term term, unsigned lowestBit, unsigned width) {
  if (width == term->width) {
    return term;
  }
  if (term->isConstant()) {
    return constant(term->value >> lowestBit, width);
  }
  const Term first = term->args[0];
  const Term second = term->args[1];
  if (hasFewChoices(term) || (term->op == TermOp::Select && (width == 1 || second->op == TermOp::Concat))) {
    return select(first, extract(second, lowestBit, width), extract(term->args[2], lowestBit, width));
  }
  if (term->op == TermOp::Extract) {
    return extract(first, lowestBit + static_cast<unsigned>(term->value), width);
  }
  if (term->op == TermOp::ZeroExtend && lowestBit >= first->width) {
    return constant(0, width);
  }
  if ((term->op == TermOp::ZeroExtend || term->op == TermOp::SignExtend) && lowestBit < first->width) {
    return resize(extract(first, lowestBit, std::min(width, first->width - lowestBit)), width, term->op);
  }
  if (term->op == TermOp::Concat && lowestBit >= second->width) {
    return extract(first, lowestBit - second->width, width);
  }
  if (term->op == TermOp::Concat && lowestBit + width <= second->width) {
    return extract(second, lowestBit, width);
  }
  return intern({TermOp::Extract, width, lowestBit, {term}});
}

Term Terms::concat(Term high, Term low) {
  const unsigned width = high->width + low->width;
  if (high->isConstant() && low->isConstant()) {
    return constant(high->value << low->width | low->value, width);
  }
  if (high->op == TermOp::Extract && low->op == TermOp::Extract && high->args[0] == low->args[0] &&
      high->value == low->value + low->width) {
    return extract(low->args[0], static_cast<unsigned>(low->value), width);
  }
  return high->is(0) ? resize(low, width) : intern({TermOp::Concat, width, 0, {high, low}});
}

}  // namespace kfcheck::proof
