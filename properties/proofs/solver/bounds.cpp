#include "properties/proofs/solver/bounds.h"

#include <algorithm>

namespace kfcheck::proof {
namespace {

/// As an upper bound it means "none". As a lower bound it is merely too low.
constexpr Wide kUnbounded = Wide{1} << 100;
constexpr unsigned kMaxLimitSteps = 4;

Wide saturatingProduct(Wide left, Wide right) {
  return right != 0 && left >= kUnbounded / right ? kUnbounded : left * right;
}

}  // namespace

void ProductBounds::assume(const Polynomial& fact) {
  highest_.clear();
  const Wide constant = fact.constantPart();
  std::vector<std::pair<Monomial, Wide>> added;
  std::vector<std::pair<Monomial, Wide>> taken;
  for (const auto& [monomial, coefficient] : fact.terms()) {
    if (!monomial.empty()) {
      coefficient > 0 ? added.emplace_back(monomial, coefficient) : taken.emplace_back(monomial, -coefficient);
    }
  }
  if (taken.empty() && added.size() == 1 && added[0].first.size() == 1) {
    const auto& [monomial, coefficient] = added[0];
    const Wide least = std::max(lowest(monomial), (-constant + coefficient - 1) / coefficient);
    raisedLeast_[monomial[0]] = least;
    return;
  }
  for (const auto& [monomial, coefficient] : taken) {
    if (added.empty() && constant >= 0) {
      limits_.push_back({monomial, constant / coefficient, {}});
    } else if (added.size() == 1 && constant <= 0) {
      limits_.push_back({monomial, (added[0].second + coefficient - 1) / coefficient, added[0].first});
    }
  }
  if (!added.empty() || taken.size() > 1) {
    relations_.push_back(fact);
  }
}

Wide ProductBounds::lowest(const Monomial& monomial) const {
  Wide product = 1;
  for (const Atom atom : monomial) {
    const auto raised = raisedLeast_.find(atom);
    product = saturatingProduct(product, raised != raisedLeast_.end() ? raised->second : (*ranges_)[atom].least);
  }
  return product;
}

Wide ProductBounds::highest(const Monomial& monomial, unsigned steps) const {
  Wide best = 1;
  for (const Atom atom : monomial) {
    best = saturatingProduct(best, (*ranges_)[atom].most);
  }
  if (steps == 0 || monomial.empty()) {
    return best;
  }
  if (const auto known = highest_.find({monomial, steps}); known != highest_.end()) {
    return known->second;
  }
  for (const Limit& limit : limits_) {
    // With monomial = shared * rest and smaller = shared * absent: shared <= factor * larger / absent.
    const Monomial rest = without(monomial, limit.smaller);
    const Wide absent = rest.size() == monomial.size() ? 0 : lowest(without(limit.smaller, monomial));
    if (absent != 0) {
      const Wide bound = saturatingProduct(limit.factor, highest(productOf(rest, limit.larger), steps - 1));
      best = bound < kUnbounded ? std::min(best, bound / absent) : best;
    }
  }
  return highest_[{monomial, steps}] = best;
}

bool ProductBounds::termsSuffice(const Polynomial& polynomial, unsigned steps) const {
  Wide sum = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const Wide size = coefficient > 0 ? saturatingProduct(coefficient, lowest(monomial))
                                      : saturatingProduct(-coefficient, highest(monomial, steps));
    if (coefficient < 0 && size == kUnbounded) {
      return false;
    }
    sum += coefficient > 0 ? size : -size;
  }
  return sum >= 0;
}

// Gives a polynomial that is no greater. x*y - y becomes (least x - 1) * y.
Polynomial ProductBounds::withMultiplesCancelled(Polynomial polynomial) const {
  const Polynomial original = polynomial;
  for (const auto& [taken, debt] : original.terms()) {
    if (debt > 0 || taken.empty()) {
      continue;
    }
    const auto multiple =
        std::find_if(polynomial.terms().begin(), polynomial.terms().end(), [&, &part = taken](const auto& term) {
          return term.second > 0 && divides(part, term.first) && lowest(without(term.first, part)) > 0;
        });
    if (multiple != polynomial.terms().end()) {
      const auto [monomial, coefficient] = *multiple;
      polynomial.add(monomial, -coefficient);
      polynomial.add(taken, saturatingProduct(coefficient, lowest(without(monomial, taken))));
    }
  }
  return polynomial;
}

bool ProductBounds::showsNonNegative(const Polynomial& polynomial) const {
  if (polynomial.isConstant()) {
    return polynomial.constantPart() >= 0;
  }
  if (termsSuffice(polynomial, 0) || termsSuffice(withMultiplesCancelled(polynomial), 0)) {
    return true;
  }
  for (const Polynomial& relation : relations_) {
    if (polynomial.terms().contains(relation.terms().rbegin()->first) && termsSuffice(polynomial - relation, 0)) {
      return true;
    }
  }
  // Upper bounds cannot help if the polynomial is negative even with every atom at its least.
  Wide atLeast = 0;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    const Wide size = saturatingProduct(coefficient > 0 ? coefficient : -coefficient, lowest(monomial));
    atLeast += coefficient > 0 ? size : -size;
  }
  for (unsigned steps = 1; steps <= kMaxLimitSteps && atLeast >= 0; ++steps) {
    if (termsSuffice(polynomial, steps)) {
      return true;
    }
  }
  return false;
}

}  // namespace kfcheck::proof
