#include "properties/proofs/terms/evaluator.h"

#include <algorithm>
#include <stdexcept>

namespace kfcheck::proof {
namespace {

uint64_t computeUnmasked(TermOp op, unsigned width, uint64_t left, uint64_t right) {
  const __int128_t signedLeft = asSigned(left, width);
  const __int128_t signedRight = asSigned(right, width);
  const auto overflows = [&](__int128_t exact) -> uint64_t {
    return exact != asSigned(static_cast<uint64_t>(exact), width) ? 1 : 0;
  };
  switch (op) {
    case TermOp::Add:
      return left + right;
    case TermOp::Sub:
      return left - right;
    case TermOp::Mul:
      return left * right;
    case TermOp::UDiv:
      return right == 0 ? ~uint64_t{0} : left / right;
    case TermOp::SDiv:
      return static_cast<uint64_t>(right != 0 ? signedLeft / signedRight : signedLeft < 0 ? 1 : -1);
    case TermOp::URem:
      return right == 0 ? left : left % right;
    case TermOp::SRem:
      return right == 0 ? left : static_cast<uint64_t>(signedLeft % signedRight);
    case TermOp::And:
    case TermOp::Path:
      return left & right;
    case TermOp::Or:
      return left | right;
    case TermOp::Xor:
      return left ^ right;
    case TermOp::Shl:
      return right >= width ? 0 : left << right;
    case TermOp::LShr:
      return right >= width ? 0 : left >> right;
    case TermOp::AShr:
      return static_cast<uint64_t>(signedLeft >> std::min<uint64_t>(right, width));
    case TermOp::Equal:
      return left == right ? 1 : 0;
    case TermOp::ULess:
      return left < right ? 1 : 0;
    case TermOp::SLess:
      return signedLeft < signedRight ? 1 : 0;
    case TermOp::SAddOverflows:
      return overflows(signedLeft + signedRight);
    case TermOp::SSubOverflows:
      return overflows(signedLeft - signedRight);
    case TermOp::SMulOverflows:
      return overflows(signedLeft * signedRight);
    case TermOp::UAddOverflows:
      return __uint128_t{left} + right > maskOf(width) ? 1 : 0;
    case TermOp::UMulOverflows:
      return __uint128_t{left} * right > maskOf(width) ? 1 : 0;
    default:
      throw std::logic_error("not a binary operation");
  }
}

}  // namespace

uint64_t compute(TermOp op, unsigned width, uint64_t left, uint64_t right) {
  return computeUnmasked(op, width, left, right) & maskOf(width);
}

std::vector<Term> coneOf(std::span<const Term> roots) {
  std::unordered_set<Term> seen(roots.begin(), roots.end());
  std::vector<Term> cone(seen.begin(), seen.end());
  for (size_t next = 0; next < cone.size(); ++next) {
    for (const Term arg : cone[next]->args) {
      if (arg != nullptr && seen.insert(arg).second) {
        cone.push_back(arg);
      }
    }
  }
  std::sort(cone.begin(), cone.end(), [](Term left, Term right) { return left->id < right->id; });
  return cone;
}

Assignment leastAssignment(const Terms& terms) {
  Assignment assignment;
  for (const Variable& variable : terms.variables()) {
    assignment.push_back(variable.least);
  }
  return assignment;
}

Evaluator::Evaluator(std::span<const Term> roots)
    : cone_(coneOf(roots)), values_(cone_.empty() ? 0 : cone_.back()->id + 1) {}

void Evaluator::run(const Assignment& assignment) {
  for (const Term term : cone_) {
    values_[term->id] = valueOf(term, assignment);
  }
}

uint64_t Evaluator::valueOf(Term term, const Assignment& assignment) const {
  const auto arg = [&](size_t index) { return values_[term->args[index]->id]; };
  switch (term->op) {
    case TermOp::Constant:
      return term->value;
    case TermOp::Variable:
      return assignment[term->value];
    case TermOp::Select:
      return arg(0) != 0 ? arg(1) : arg(2);
    case TermOp::ZeroExtend:
      return arg(0);
    case TermOp::SignExtend:
      return static_cast<uint64_t>(asSigned(arg(0), term->args[0]->width)) & maskOf(term->width);
    case TermOp::Extract:
      return arg(0) >> term->value & maskOf(term->width);
    case TermOp::Concat:
      return arg(0) << term->args[1]->width | arg(1);
    default:
      return compute(term->op, term->args[0]->width, arg(0), arg(1));
  }
}

std::vector<size_t> Evaluator::variables() const {
  std::vector<size_t> indices;
  for (const Term term : cone_) {
    if (term->op == TermOp::Variable) {
      indices.push_back(term->value);
    }
  }
  return indices;
}

}  // namespace kfcheck::proof
