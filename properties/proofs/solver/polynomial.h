// Polynomials with integer coefficients, in a normal form: equal ones compare equal.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <vector>

namespace kfcheck::proof {

using Wide = __int128_t;
/// An unknown that is never negative.
using Atom = uint32_t;
/// Sorted, with an entry for each power.
using Monomial = std::vector<Atom>;

/// A coefficient or the number of terms has grown beyond what is kept exactly.
struct PolynomialTooLarge : std::runtime_error {
  PolynomialTooLarge() : std::runtime_error("a polynomial is too large") {}
};

Monomial productOf(const Monomial& left, const Monomial& right);
Monomial commonFactor(const Monomial& left, const Monomial& right);
/// The atoms of `whole` that `part` lacks.
Monomial without(const Monomial& whole, const Monomial& part);
bool divides(const Monomial& part, const Monomial& whole);

class Polynomial {
 public:
  Polynomial(Wide constant = 0) { add({}, constant); }
  Polynomial(const Monomial& monomial, Wide coefficient) { add(monomial, coefficient); }
  static Polynomial of(Atom atom) { return {Monomial{atom}, 1}; }

  void add(const Monomial& monomial, Wide coefficient);
  friend Polynomial operator+(Polynomial left, const Polynomial& right);
  friend Polynomial operator-(Polynomial left, const Polynomial& right);
  friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
  /// Congruent modulo 2^width, with the coefficients nearest to zero.
  [[nodiscard]] Polynomial reduced(unsigned width) const;

  /// No coefficient is zero.
  [[nodiscard]] const std::map<Monomial, Wide>& terms() const { return terms_; }
  [[nodiscard]] Wide constantPart() const { return terms_.contains({}) ? terms_.begin()->second : 0; }
  [[nodiscard]] bool isConstant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
  bool operator==(const Polynomial&) const = default;

 private:
  std::map<Monomial, Wide> terms_;
};

}  // namespace kfcheck::proof
