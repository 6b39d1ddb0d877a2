#include "properties/proofs/solver/polynomial.h"

#include <algorithm>
#include <iterator>

namespace kfcheck::proof {
namespace {

constexpr size_t kMaxProductTerms = 4096;
constexpr Wide kLargestCoefficient = Wide{1} << 120;

Wide magnitudeOf(Wide value) { return value < 0 ? -value : value; }

}  // namespace

Monomial productOf(const Monomial& left, const Monomial& right) {
  Monomial product;
  product.reserve(left.size() + right.size());
  std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(product));
  return product;
}

Monomial commonFactor(const Monomial& left, const Monomial& right) {
  Monomial common;
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(common));
  return common;
}

Monomial without(const Monomial& whole, const Monomial& part) {
  Monomial rest;
  std::set_difference(whole.begin(), whole.end(), part.begin(), part.end(), std::back_inserter(rest));
  return rest;
}

bool divides(const Monomial& part, const Monomial& whole) {
  return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

void Polynomial::add(const Monomial& monomial, Wide coefficient) {
  if (coefficient == 0) {
    return;
  }
  const auto term = terms_.try_emplace(monomial, 0).first;
  term->second += coefficient;
  if (magnitudeOf(term->second) > kLargestCoefficient) {
    throw PolynomialTooLarge();
  }
  if (term->second == 0) {
    terms_.erase(term);
  }
}

Polynomial operator+(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.terms_) {
    left.add(monomial, coefficient);
  }
  return left;
}

Polynomial operator-(Polynomial left, const Polynomial& right) {
  for (const auto& [monomial, coefficient] : right.terms_) {
    left.add(monomial, -coefficient);
  }
  return left;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
  if (left.terms_.size() * right.terms_.size() > kMaxProductTerms) {
    throw PolynomialTooLarge();
  }
  Polynomial product;
  for (const auto& [monomial, coefficient] : left.terms_) {
    for (const auto& [other, factor] : right.terms_) {
      if (magnitudeOf(coefficient) > kLargestCoefficient / magnitudeOf(factor)) {
        throw PolynomialTooLarge();
      }
      product.add(productOf(monomial, other), coefficient * factor);
    }
  }
  return product;
}

Polynomial Polynomial::reduced(unsigned width) const {
  const Wide modulus = Wide{1} << width;
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_) {
    const Wide residue = coefficient & (modulus - 1);
    result.add(monomial, 2 * residue > modulus ? residue - modulus : residue);
  }
  return result;
}

}  // namespace kfcheck::proof
