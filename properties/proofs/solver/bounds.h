// Most questions of the integer encoding have the form "can this product wrap?", and follow from one or two stated
// limits on products. Answering those here spares thousands of calls of Z3.
#pragma once

#include "properties/proofs/solver/polynomial.h"

namespace kfcheck::proof {

struct Interval {
  Wide least = 0;
  Wide most = 0;
};

class ProductBounds {
 public:
  /// A range for each atom. The list may grow.
  explicit ProductBounds(const std::vector<Interval>& ranges) : ranges_(&ranges) {}

  /// Takes note that the polynomial is not negative.
  void assume(const Polynomial& fact);
  /// False means not known.
  [[nodiscard]] bool showsNonNegative(const Polynomial& polynomial) const;

 private:
  /// smaller <= factor * larger
  struct Limit {
    Monomial smaller;
    Wide factor;
    Monomial larger;
  };

  [[nodiscard]] Wide lowest(const Monomial& monomial) const;
  /// Follows at most `steps` limits.
  [[nodiscard]] Wide highest(const Monomial& monomial, unsigned steps) const;
  [[nodiscard]] bool termsSuffice(const Polynomial& polynomial, unsigned steps) const;
  [[nodiscard]] Polynomial withMultiplesCancelled(Polynomial polynomial) const;

  const std::vector<Interval>* ranges_;
  std::map<Atom, Wide> raisedLeast_;
  std::vector<Limit> limits_;
  /// The facts that relate several terms.
  std::vector<Polynomial> relations_;
  mutable std::map<std::pair<Monomial, unsigned>, Wide> highest_;
};

}  // namespace kfcheck::proof
