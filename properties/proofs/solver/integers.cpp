// Scopes, formulas and the calls of Z3. integer_words.cpp has the polynomials.
#include "properties/proofs/solver/integers.h"

#include <fmt/format.h>

#include <set>

namespace kfcheck::proof {
namespace {

/// For the encoding's own questions, whose failure costs only precision.
constexpr unsigned kSideQuestionWork = 20'000;
constexpr unsigned kAuditWork = 200'000;

z3::expr opposite(const z3::expr& formula) {
  return formula.is_true() || formula.is_false() ? formula.ctx().bool_val(formula.is_false()) : !formula;
}

z3::expr both(const z3::expr& left, const z3::expr& right) {
  return left.is_true() || right.is_false() ? right : right.is_true() || left.is_false() ? left : left && right;
}

z3::expr either(const z3::expr& left, const z3::expr& right) {
  return left.is_false() || right.is_true() ? right : right.is_false() || left.is_true() ? left : left || right;
}

struct QueryShape {
  explicit QueryShape(const z3::expr& query) { add(query); }

  std::set<unsigned> parts;
  bool nonlinear = false;

  void add(const z3::expr& part) {
    if (parts.insert(part.id()).second) {
      nonlinear = nonlinear || (part.decl().decl_kind() == Z3_OP_MUL && !part.arg(0).is_numeral());
      for (unsigned index = 0; index < part.num_args(); ++index) {
        add(part.arg(index));
      }
    }
  }
};

}  // namespace

Answer IntegerEncoding::ask(Question question, unsigned work, const QuerySink& sink) {
  try {
    enter(question.path);
    return solve(formula(question.event), work, sink);
  } catch (const PolynomialTooLarge&) {
    return {};
  }
}

void IntegerEncoding::enter(Term path) {
  if (const auto known = scopes_.find(path); known != scopes_.end()) {
    if (scope_ != known->second.get()) {
      scope_ = known->second.get();
      bounds_ = ProductBounds(ranges_);
      for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
        for (const Polynomial& fact : scope->nonNegative) {
          bounds_.assume(fact);
        }
      }
    }
    return;
  }
  if (path->op != TermOp::Path) {
    scope_ = (scopes_[path] = std::make_unique<Scope>()).get();
    scope_->facts.push_back(context_.bool_val(path->is(1)));
    bounds_ = ProductBounds(ranges_);
    return;
  }
  enter(path->args[0]);
  scope_ = (scopes_[path] = std::make_unique<Scope>(Scope{.outer = scope_})).get();
  const z3::expr fact = formula(path->args[1]);
  scope_->facts.push_back(fact);
  if (!fact.is_true()) {
    learn(path->args[1], true);
    scope_->formulas.clear();
  }
}

void IntegerEncoding::learn(Term fact, bool holds) {
  const Term left = fact->args[0];
  const Term right = fact->args[1];
  if (fact->op == TermOp::Xor && right->is(1)) {
    learn(left, !holds);
  } else if (fact->op == (holds ? TermOp::And : TermOp::Or)) {
    learn(left, holds);
    learn(right, holds);
  } else if (fact->op == TermOp::ULess || fact->op == TermOp::SLess || fact->op == TermOp::UMulOverflows) {
    const bool inside = holds != (fact->op == TermOp::UMulOverflows);
    learnNonNegative(inside ? margin(fact) : Polynomial(-1) - margin(fact));
  } else if (fact->op == TermOp::Equal) {
    const Polynomial difference = word(left, Reading::Unsigned) - word(right, Reading::Unsigned);
    for (const Polynomial& gap : {difference, Polynomial(0) - difference}) {
      if (holds || isPlainlyNonNegative(gap)) {
        learnNonNegative(gap - (holds ? 0 : 1));
      }
    }
  }
}

void IntegerEncoding::learnNonNegative(const Polynomial& polynomial) {
  scope_->nonNegative.push_back(polynomial);
  bounds_.assume(polynomial);
}

bool IntegerEncoding::isPlainlyNonNegative(const Polynomial& polynomial) {
  const bool shown = bounds_.showsNonNegative(polynomial);
  if (shown && audit_ == Audit::Yes && !polynomial.isConstant()) {
    auditLemma(polynomial);
  }
  return shown;
}

// Z3 gets what `bounds_` had: the ranges of the atoms, and the polynomials that are known not to be negative.
void IntegerEncoding::auditLemma(const Polynomial& nonNegative) {
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
    if (scope->auditedLemmas.contains(nonNegative.terms())) {
      return;
    }
  }
  if (lemmasOfRangesAlone_.contains(nonNegative.terms())) {
    return;
  }
  const auto ask = [&](bool withFacts, const char* tactic) {
    z3::expr_vector query(context_);
    query.push_back(expression(nonNegative) < 0);
    for (const Scope* scope = withFacts ? scope_ : nullptr; scope != nullptr; scope = scope->outer) {
      for (const Polynomial& fact : scope->nonNegative) {
        query.push_back(expression(fact) >= 0);
      }
    }
    addRangesOfAtoms(query);
    return check(query, tactic, withFacts ? kAuditWork : kSideQuestionWork / 4, {}).kind;
  };
  // Most lemmas need no facts, and Z3 is much quicker without them.
  Answer::Kind answer = ask(false, "smt");
  if (answer == Answer::Kind::Impossible) {
    lemmasOfRangesAlone_.insert(nonNegative.terms());
  } else {
    scope_->auditedLemmas.insert(nonNegative.terms());
    answer = ask(true, "smt");
  }
  if (answer == Answer::Kind::Unknown && ask(true, "qfnra-nlsat") == Answer::Kind::Impossible) {
    answer = Answer::Kind::Impossible;
  }
  audited_.confirmed += answer == Answer::Kind::Impossible ? 1 : 0;
  audited_.open += answer == Answer::Kind::Unknown ? 1 : 0;
  audited_.contradicted += answer == Answer::Kind::Possible ? 1 : 0;
}

z3::expr IntegerEncoding::formula(Term term) {
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
    // What was open in an outer scope may be settled in this one.
    const auto known = scope->formulas.find(term);
    if (known != scope->formulas.end() && (scope == scope_ || known->second.is_true() || known->second.is_false())) {
      return known->second;
    }
  }
  const z3::expr translated = translateFormula(term);
  return scope_->formulas.emplace(term, translated).first->second;
}

Polynomial IntegerEncoding::margin(Term term) {
  const Reading reading = term->op == TermOp::SLess ? Reading::Signed : Reading::Unsigned;
  const Polynomial left = word(term->args[0], reading);
  const Polynomial right = word(term->args[1], reading);
  if (term->op == TermOp::ULess || term->op == TermOp::SLess) {
    return right - left - 1;
  }
  return Polynomial(maskOf(term->args[0]->width)) - (term->op == TermOp::UAddOverflows ? left + right : left * right);
}

z3::expr IntegerEncoding::translateFormula(Term term) {
  const auto [first, second, third] = term->args;
  switch (term->op) {
    case TermOp::Constant:
      return context_.bool_val(term->is(1));
    case TermOp::And:
    case TermOp::Path: {
      const z3::expr left = formula(first);
      return left.is_false() ? left : both(left, formula(second));
    }
    case TermOp::Or: {
      const z3::expr left = formula(first);
      return left.is_true() ? left : either(left, formula(second));
    }
    case TermOp::Xor:
      return second->is(1) ? opposite(formula(first)) : formula(first) != formula(second);
    case TermOp::Select:
      return either(both(formula(first), formula(second)), both(opposite(formula(first)), formula(third)));
    case TermOp::Equal: {
      const Polynomial difference =
          (word(first, Reading::Congruent) - word(second, Reading::Congruent)).reduced(first->width);
      const Polynomial largest(maskOf(first->width));
      const bool small = isPlainlyNonNegative(largest - difference) && isPlainlyNonNegative(largest + difference);
      return within(small ? difference : word(first, Reading::Unsigned) - word(second, Reading::Unsigned), 0, 0);
    }
    case TermOp::ULess:
    case TermOp::SLess:
      return nonNegative(margin(term));
    case TermOp::UAddOverflows:
    case TermOp::UMulOverflows:
      return opposite(nonNegative(margin(term)));
    case TermOp::SAddOverflows:
    case TermOp::SSubOverflows:
    case TermOp::SMulOverflows: {
      const Polynomial left = word(first, Reading::Signed);
      const Polynomial right = word(second, Reading::Signed);
      const Wide half = Wide{1} << (first->width - 1);
      const Polynomial exact = term->op == TermOp::SMulOverflows   ? left * right
                               : term->op == TermOp::SAddOverflows ? left + right
                                                                   : left - right;
      return opposite(within(exact, -half, half - 1));
    }
    default:
      return nonNegative(word(term, Reading::Unsigned) - 1);
  }
}

z3::expr IntegerEncoding::nonNegative(const Polynomial& polynomial) {
  if (isPlainlyNonNegative(polynomial)) {
    return context_.bool_val(true);
  }
  return isPlainlyNonNegative(Polynomial(-1) - polynomial) ? context_.bool_val(false) : expression(polynomial) >= 0;
}

z3::expr IntegerEncoding::within(const Polynomial& polynomial, const Polynomial& least, const Polynomial& most) {
  return both(nonNegative(polynomial - least), nonNegative(most - polynomial));
}

z3::expr IntegerEncoding::number(Wide value) { return context_.int_val(fmt::format("{}", value).c_str()); }

z3::expr IntegerEncoding::expression(const Polynomial& polynomial) {
  z3::expr sum = number(polynomial.constantPart());
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    z3::expr product = number(coefficient);
    for (const Atom atom : monomial) {
      product = product * atoms_[atom];
    }
    sum = monomial.empty() ? sum : sum + product;
  }
  return sum;
}

bool IntegerEncoding::holds(const z3::expr& condition) {
  return !condition.is_false() && solve(opposite(condition), kSideQuestionWork, {}).kind == Answer::Kind::Impossible;
}

z3::expr_vector IntegerEncoding::queryFor(const z3::expr& condition, bool linearFactsOnly, bool& nonlinear) {
  z3::expr_vector query(context_);
  query.push_back(condition);
  for (const Scope* scope = scope_; scope != nullptr; scope = scope->outer) {
    for (const z3::expr& fact : scope->facts) {
      if (!fact.is_true() && !(linearFactsOnly && QueryShape(fact).nonlinear)) {
        query.push_back(fact);
      }
    }
  }
  nonlinear = addRangesOfAtoms(query);
  return query;
}

bool IntegerEncoding::addRangesOfAtoms(z3::expr_vector& query) {
  const QueryShape shape(z3::mk_and(query));
  for (size_t atom = 0; atom < atoms_.size(); ++atom) {
    if (shape.parts.contains(atoms_[atom].id())) {
      query.push_back(atoms_[atom] >= number(ranges_[atom].least) && atoms_[atom] <= number(ranges_[atom].most));
    }
  }
  return shape.nonlinear;
}

Answer IntegerEncoding::check(const z3::expr_vector& query, const char* tactic, unsigned work, const QuerySink& sink) {
  z3::solver solver = z3::tactic(context_, tactic).mk_solver();
  solver.set("rlimit", work);
  solver.add(query);
  const z3::check_result result = solver.check();
  if (result == z3::unsat && sink) {
    sink("integers", solver.to_smt2());
  }
  if (result != z3::sat) {
    return {result == z3::unsat ? Answer::Kind::Impossible : Answer::Kind::Unknown, {}};
  }
  Answer answer{Answer::Kind::Possible, leastAssignment(terms_)};
  const z3::model model = solver.get_model();
  for (const auto& [variable, atom] : variableAtoms_) {
    uint64_t value = 0;
    if (model.eval(atoms_[atom]).is_numeral_u64(value)) {
      answer.witness[variable] = value;
    }
  }
  return answer;
}

Answer IntegerEncoding::solve(const z3::expr& condition, unsigned work, const QuerySink& sink) {
  if (condition.is_false()) {
    return {Answer::Kind::Impossible, {}};
  }
  bool nonlinear = false;
  const z3::expr_vector query = queryFor(condition, false, nonlinear);
  if (!nonlinear) {
    return check(query, "smt", work, sink);
  }
  // What is asked about a loop's count seldom depends on the limits of products.
  if (!QueryShape(condition).nonlinear &&
      check(queryFor(condition, true, nonlinear), "smt", work, sink).kind == Answer::Kind::Impossible) {
    return {Answer::Kind::Impossible, {}};
  }
  // Each of the two leaves queries open that the other decides.
  Answer answer = check(query, "qfnra-nlsat", work, sink);
  return answer.kind != Answer::Kind::Unknown ? answer : check(query, "smt", work, sink);
}

}  // namespace kfcheck::proof
