#include <fmt/format.h>

#include "properties/proofs/solver/integers.h"

namespace kfcheck::proof {
namespace {

Wide powerOfTwo(uint64_t exponent) { return Wide{1} << exponent; }

}  // namespace

Polynomial IntegerEncoding::newAtom(const std::string& name, Interval range) {
  atoms_.push_back(context_.int_const(fmt::format("{}!{}", name, atoms_.size()).c_str()));
  ranges_.push_back(range);
  return Polynomial::of(static_cast<Atom>(atoms_.size() - 1));
}

Polynomial IntegerEncoding::anyWord(unsigned width) { return newAtom("word", {0, maskOf(width)}); }

Polynomial IntegerEncoding::word(Term term, Reading reading) {
  if (term->isConstant()) {
    return reading == Reading::Unsigned ? Wide{term->value} : Wide{asSigned(term->value, term->width)};
  }
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
    if (const auto known = scope->words.find({term, reading}); known != scope->words.end()) {
      return known->second;
    }
  }
  const Wide least = reading == Reading::Signed ? -powerOfTwo(term->width - 1) : 0;
  Polynomial result = reading == Reading::Congruent
                          ? congruent(term).reduced(term->width)
                          : wrapped(word(term, Reading::Congruent), {least, least + maskOf(term->width)});
  return scope_->words[{term, reading}] = std::move(result);
}

Polynomial IntegerEncoding::congruent(Term term) {
  const Term first = term->args[0];
  const Term second = term->args[1];
  if (isPredicate(term->op) || (term->width == 1 && term->op >= TermOp::And && term->op <= TermOp::Xor)) {
    const z3::expr condition = formula(term);
    if (condition.is_true() || condition.is_false()) {
      return condition.is_true() ? 1 : 0;
    }
    Polynomial bit = anyWord(1);
    scope_->facts.push_back(condition == (expression(bit) == 1));
    return bit;
  }
  switch (term->op) {
    case TermOp::Variable:
      if (!variableAtoms_.contains(term->value)) {
        const Variable& variable = terms_.variables()[term->value];
        variableAtoms_[term->value] = static_cast<Atom>(atoms_.size());
        newAtom(variable.name, {variable.least, variable.most});
      }
      return Polynomial::of(variableAtoms_[term->value]);
    case TermOp::Add:
      return word(first, Reading::Congruent) + word(second, Reading::Congruent);
    case TermOp::Sub:
      return word(first, Reading::Congruent) - word(second, Reading::Congruent);
    case TermOp::Mul:
      return word(first, Reading::Congruent) * word(second, Reading::Congruent);
    case TermOp::Xor:
      return second->is(maskOf(term->width)) ? Polynomial(-1) - word(first, Reading::Congruent) : anyWord(term->width);
    case TermOp::UDiv:
    case TermOp::SDiv:
    case TermOp::URem:
    case TermOp::SRem:
      return quotientOrRemainder(term);
    case TermOp::AShr:
      if (second->isConstant() && second->value < term->width && holds(nonNegative(word(first, Reading::Signed)))) {
        return divide(word(first, Reading::Signed), powerOfTwo(second->value)).quotient;
      }
      return anyWord(term->width);
    case TermOp::Select:
      return selected(term);
    case TermOp::ZeroExtend:
      return word(first, Reading::Unsigned);
    case TermOp::SignExtend:
      return word(first, Reading::Signed);
    case TermOp::Extract:
      return term->value == 0 ? word(first, Reading::Congruent)
                              : divide(word(first, Reading::Unsigned), powerOfTwo(term->value)).quotient;
    case TermOp::Concat:
      return word(first, Reading::Congruent) * powerOfTwo(second->width) + word(second, Reading::Unsigned);
    default:
      return anyWord(term->width);
  }
}

Polynomial IntegerEncoding::selected(Term term) {
  const z3::expr condition = formula(term->args[0]);
  if (condition.is_true() || condition.is_false()) {
    return word(term->args[condition.is_true() ? 1 : 2], Reading::Congruent);
  }
  Polynomial ifTrue = word(term->args[1], Reading::Congruent);
  Polynomial ifFalse = word(term->args[2], Reading::Congruent);
  if (ifTrue == ifFalse) {
    return ifTrue;
  }
  // For max(1, x) with x >= 1, the condition is open and the value is not.
  const z3::expr same = expression(ifTrue - ifFalse) == 0;
  if (holds(condition || same)) {
    return ifTrue;
  }
  if (holds(!condition || same)) {
    return ifFalse;
  }
  const z3::expr value = z3::ite(condition, expression(word(term->args[1], Reading::Unsigned)),
                                 expression(word(term->args[2], Reading::Unsigned)));
  Polynomial chosen = anyWord(term->width);
  scope_->facts.push_back(expression(chosen) == value);
  return chosen;
}

Polynomial IntegerEncoding::wrapped(const Polynomial& polynomial, Interval range) {
  const Wide modulus = range.most - range.least + 1;
  if (polynomial.isConstant()) {
    return ((polynomial.constantPart() - range.least) & (modulus - 1)) + range.least;
  }
  if (holds(within(polynomial, range.least, range.most))) {
    return polynomial;
  }
  Polynomial value = newAtom("wrapped", {0, modulus - 1}) + range.least;
  const z3::expr laps = context_.int_const(fmt::format("laps!{}", atoms_.size()).c_str());
  scope_->facts.push_back(expression(polynomial - value) == number(modulus) * laps);
  return value;
}

Polynomial IntegerEncoding::quotientOrRemainder(Term term) {
  const Reading reading = term->op == TermOp::SDiv || term->op == TermOp::SRem ? Reading::Signed : Reading::Unsigned;
  const Polynomial dividend = word(term->args[0], reading);
  const Polynomial divisor = word(term->args[1], reading);
  if (!holds(nonNegative(dividend)) || !holds(nonNegative(divisor - 1))) {
    return anyWord(term->width);
  }
  Division division = divide(dividend, divisor);
  return term->op == TermOp::UDiv || term->op == TermOp::SDiv ? division.quotient : division.remainder;
}

// If the terms that the divisor does not divide add up to less than it, they are the remainder.
IntegerEncoding::Division IntegerEncoding::divide(const Polynomial& dividend, const Polynomial& divisor) {
  if (divisor.terms().size() != 1) {
    return divideInGeneral(dividend, divisor);
  }
  const auto& [factors, scale] = *divisor.terms().begin();
  Polynomial quotient;
  Polynomial rest;
  Monomial shared = factors;
  for (const auto& [monomial, coefficient] : dividend.terms()) {
    shared = commonFactor(shared, monomial);
    if (divides(factors, monomial) && (coefficient % scale == 0 || monomial.empty())) {
      quotient.add(without(monomial, factors), coefficient / scale);
      rest.add(monomial, coefficient % scale);
    } else {
      rest.add(monomial, coefficient);
    }
  }
  for (const Wide borrowed : {0, 1}) {
    const Polynomial remainder = rest + divisor * borrowed;
    const z3::expr fits = within(remainder, 0, divisor - 1);
    if (fits.is_true() || (quotient != 0 && holds(fits))) {
      return {dividend, divisor, quotient - borrowed, remainder};
    }
  }
  // The divisor is positive, so the factors that it shares with the dividend are too.
  Polynomial cancelled;
  for (const auto& [monomial, coefficient] : dividend.terms()) {
    cancelled.add(without(monomial, shared), coefficient);
  }
  const Division smaller = divideInGeneral(cancelled, {without(factors, shared), scale});
  return {dividend, divisor, smaller.quotient, smaller.remainder * Polynomial(shared, 1)};
}

IntegerEncoding::Division IntegerEncoding::divideInGeneral(const Polynomial& dividend, const Polynomial& divisor) {
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
    for (const Division& known : scope->divisions) {
      if (known.dividend == dividend && known.divisor == divisor) {
        return known;
      }
    }
  }
  const Interval anyValue{0, maskOf(kWordBits)};
  Division division{dividend, divisor, newAtom("quotient", anyValue), newAtom("remainder", anyValue)};
  scope_->facts.push_back(expression(dividend - division.quotient * divisor - division.remainder) == 0);
  scope_->facts.push_back(expression(divisor - division.remainder) > 0);
  learnNonNegative(dividend - division.quotient * divisor - division.remainder);
  learnNonNegative(divisor - division.remainder - 1);
  return scope_->divisions.emplace_back(std::move(division));
}

}  // namespace kfcheck::proof
