// Terms as integers, for code that multiplies unknowns. Each word becomes a polynomial that is congruent to it modulo
// 2^width. Only where its exact value matters is it asked whether the polynomial can leave the word's range, and only
// if so is the wrap spelled out. A word that has no polynomial is an unknown of its own, so "impossible" is always
// right, and a witness has to be checked.
#pragma once

#include <z3++.h>

#include <memory>
#include <set>

#include "properties/proofs/solver/answer.h"
#include "properties/proofs/solver/audit.h"
#include "properties/proofs/solver/bounds.h"

namespace kfcheck::proof {

class IntegerEncoding {
 public:
  IntegerEncoding(z3::context& context, const Terms& terms, Audit audit = Audit::No)
      : context_(context), terms_(terms), audit_(audit) {}

  /// `work` is Z3's rlimit.
  Answer ask(Question question, unsigned work, const QuerySink& sink = {});
  [[nodiscard]] const AuditTally& audited() const { return audited_; }

 private:
  enum class Reading : uint8_t { Congruent, Unsigned, Signed };
  /// The terms of polynomials that are not negative.
  using Lemmas = std::set<std::map<Monomial, Wide>>;
  struct Division {
    Polynomial dividend, divisor, quotient, remainder;
  };
  /// What one fact of a path adds to those before it. A simplification holds only in the scope that made it.
  struct Scope {
    Scope* outer = nullptr;
    std::vector<z3::expr> facts;
    std::vector<Polynomial> nonNegative;
    std::map<std::pair<Term, Reading>, Polynomial> words;
    std::unordered_map<Term, z3::expr> formulas;
    std::vector<Division> divisions;
    Lemmas auditedLemmas;
  };

  void enter(Term path);
  void learn(Term fact, bool holds);
  void learnNonNegative(const Polynomial& polynomial);
  /// The one way to ask `bounds_`, so that an audit sees every lemma.
  bool isPlainlyNonNegative(const Polynomial& polynomial);
  void auditLemma(const Polynomial& nonNegative);

  Polynomial word(Term term, Reading reading);
  Polynomial congruent(Term term);
  Polynomial selected(Term term);
  Polynomial wrapped(const Polynomial& polynomial, Interval range);
  Polynomial quotientOrRemainder(Term term);
  /// The dividend is not negative, and the divisor is positive.
  Division divide(const Polynomial& dividend, const Polynomial& divisor);
  Division divideInGeneral(const Polynomial& dividend, const Polynomial& divisor);
  Polynomial newAtom(const std::string& name, Interval range);
  Polynomial anyWord(unsigned width);

  z3::expr formula(Term term);
  z3::expr translateFormula(Term term);
  /// Not negative exactly if the ordering holds, or if the unsigned operation does not overflow.
  Polynomial margin(Term term);
  z3::expr nonNegative(const Polynomial& polynomial);
  z3::expr within(const Polynomial& polynomial, const Polynomial& least, const Polynomial& most);
  z3::expr expression(const Polynomial& polynomial);
  z3::expr number(Wide value);

  bool holds(const z3::expr& condition);
  Answer solve(const z3::expr& condition, unsigned work, const QuerySink& sink);
  /// The condition, the facts of the scope and the ranges of their atoms.
  z3::expr_vector queryFor(const z3::expr& condition, bool linearFactsOnly, bool& nonlinear);
  /// Returns whether the query multiplies unknowns.
  bool addRangesOfAtoms(z3::expr_vector& query);
  Answer check(const z3::expr_vector& query, const char* tactic, unsigned work, const QuerySink& sink);

  z3::context& context_;
  const Terms& terms_;
  Audit audit_;
  AuditTally audited_;
  Lemmas lemmasOfRangesAlone_;
  std::vector<z3::expr> atoms_;
  std::vector<Interval> ranges_;
  /// By the index of the variable.
  std::map<uint64_t, Atom> variableAtoms_;
  std::unordered_map<Term, std::unique_ptr<Scope>> scopes_;
  Scope* scope_ = nullptr;
  ProductBounds bounds_{ranges_};
};

}  // namespace kfcheck::proof
