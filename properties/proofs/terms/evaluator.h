#pragma once

#include "properties/proofs/terms/term.h"

namespace kfcheck::proof {

/// A value for each variable, by its index.
using Assignment = std::vector<uint64_t>;

/// Each variable at the low end of its range.
Assignment leastAssignment(const Terms& terms);

/// Computes some terms, and all that they are made of, again and again.
class Evaluator {
 public:
  explicit Evaluator(std::span<const Term> roots);

  void run(const Assignment& assignment);
  [[nodiscard]] uint64_t operator[](Term term) const { return values_[term->id]; }

  [[nodiscard]] const std::vector<Term>& cone() const { return cone_; }
  /// The indices of the variables that matter, in the order of their making.
  [[nodiscard]] std::vector<size_t> variables() const;

 private:
  [[nodiscard]] uint64_t valueOf(Term term, const Assignment& assignment) const;

  std::vector<Term> cone_;
  std::vector<uint64_t> values_;
};

}  // namespace kfcheck::proof
