// Path conditions are lists that share their beginnings, so that a branch and its join leave no trace.
#include <algorithm>

#include "properties/proofs/terms/term.h"

namespace kfcheck::proof {
namespace {

/// Tries all truth values of up to six comparisons at once, one combination for each bit of a word.
class TruthTable {
 public:
  bool alwaysHolds(Term condition) { return rowsOf(condition) == ~uint64_t{0} && !tooLarge_; }

 private:
  static constexpr std::array<uint64_t, 6> kColumns{0xAAAAAAAAAAAAAAAA, 0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0,
                                                    0xFF00FF00FF00FF00, 0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
  static constexpr unsigned kMaxVisits = 200;

  uint64_t rowsOf(Term term) {
    tooLarge_ = tooLarge_ || ++visits_ > kMaxVisits;
    if (tooLarge_ || term->isConstant()) {
      return -term->value;
    }
    if (term->op == TermOp::And || term->op == TermOp::Or || term->op == TermOp::Xor) {
      const uint64_t left = rowsOf(term->args[0]);
      return compute(term->op, kWordBits, left, rowsOf(term->args[1]));
    }
    const auto column = static_cast<size_t>(std::find(atoms_.begin(), atoms_.end(), term) - atoms_.begin());
    if (column == atoms_.size()) {
      atoms_.push_back(term);
    }
    tooLarge_ = column >= kColumns.size();
    return tooLarge_ ? 0 : kColumns[column];
  }

  std::vector<Term> atoms_;
  unsigned visits_ = 0;
  bool tooLarge_ = false;
};

uint64_t lengthOf(Term path) { return path->op == TermOp::Path ? path->value : 0; }

}  // namespace

Term Terms::extendPath(Term path, Term fact) {
  if (path->is(0) || fact->isConstant()) {
    return fact->is(0) ? fact : path;
  }
  if (fact->op == TermOp::And) {
    return extendPath(extendPath(path, fact->args[0]), fact->args[1]);
  }
  const Term opposite = negation(fact);
  if (opposite->op == TermOp::Or) {
    return extendPath(extendPath(path, negation(opposite->args[0])), negation(opposite->args[1]));
  }
  for (Term known = path; known->op == TermOp::Path; known = known->args[0]) {
    if (known->args[1] == fact || known->args[1] == opposite) {
      return known->args[1] == fact ? path : truth(false);
    }
  }
  return intern({TermOp::Path, 1, lengthOf(path) + 1, {path, fact}});
}

Terms::Junction Terms::joinPaths(Term first, Term second) {
  Term onlyFirst = truth(true);
  Term onlySecond = onlyFirst;
  while (first != second) {
    const bool firstIsLonger = lengthOf(first) >= lengthOf(second);
    Term& path = firstIsLonger ? first : second;
    Term& rest = firstIsLonger ? onlyFirst : onlySecond;
    rest = binary(TermOp::And, path->args[1], rest);
    path = path->args[0];
  }
  const Term either = binary(TermOp::Or, onlyFirst, onlySecond);
  return {TruthTable().alwaysHolds(either) ? first : extendPath(first, either), onlyFirst};
}

}  // namespace kfcheck::proof
