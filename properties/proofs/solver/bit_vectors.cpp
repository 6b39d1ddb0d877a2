#include "properties/proofs/solver/bit_vectors.h"

#include <bit>

namespace kfcheck::proof {

z3::expr BitVectorEncoding::word(Term term) {
  const z3::expr& encoded = encoded_.at(term);
  return encoded.is_bool() ? z3::ite(encoded, context_.bv_val(1, 1), context_.bv_val(0, 1)) : encoded;
}

z3::expr BitVectorEncoding::encodeWords(TermOp op, const z3::expr& left, const z3::expr& right) {
  const unsigned width = left.get_sort().bv_size();
  switch (op) {
    case TermOp::Add:
      return left + right;
    case TermOp::Sub:
      return left - right;
    case TermOp::Mul:
      return left * right;
    case TermOp::UDiv:
      return z3::udiv(left, right);
    case TermOp::SDiv:
      return left / right;
    case TermOp::URem:
      return z3::urem(left, right);
    case TermOp::SRem:
      return z3::srem(left, right);
    case TermOp::And:
      return left & right;
    case TermOp::Or:
      return left | right;
    case TermOp::Xor:
      return left ^ right;
    case TermOp::Shl:
      return z3::shl(left, right);
    case TermOp::LShr:
      return z3::lshr(left, right);
    case TermOp::AShr:
      return z3::ashr(left, right);
    case TermOp::Equal:
      return left == right;
    case TermOp::ULess:
      return z3::ult(left, right);
    case TermOp::SLess:
      return left < right;
    case TermOp::SAddOverflows:
      return z3::sext(left, 1) + z3::sext(right, 1) != z3::sext(left + right, 1);
    case TermOp::SSubOverflows:
      return z3::sext(left, 1) - z3::sext(right, 1) != z3::sext(left - right, 1);
    case TermOp::SMulOverflows:
      return z3::sext(left, width) * z3::sext(right, width) != z3::sext(left * right, width);
    case TermOp::UAddOverflows:
      return z3::ult(left + right, left);
    case TermOp::UMulOverflows:
      return (z3::zext(left, width) * z3::zext(right, width)).extract(2 * width - 1, width) !=
             context_.bv_val(0, width);
    default:
      return z3::concat(left, right);
  }
}

z3::expr BitVectorEncoding::encode(Term term) {
  const auto [first, second, third] = term->args;
  if (term->width == 1 && (term->op == TermOp::And || term->op == TermOp::Path)) {
    return encoded_.at(first) && encoded_.at(second);
  }
  if (term->width == 1 && (term->op == TermOp::Or || term->op == TermOp::Xor)) {
    return term->op == TermOp::Or ? encoded_.at(first) || encoded_.at(second)
                                  : encoded_.at(first) != encoded_.at(second);
  }
  switch (term->op) {
    case TermOp::Constant:
      return context_.bv_val(term->value, term->width);
    case TermOp::Variable: {
      // No wider than its range needs, which keeps the circuits small.
      const Variable& variable = terms_.variables()[term->value];
      const auto bits = static_cast<unsigned>(std::bit_width(variable.most | 1));
      const std::string name = variable.name + "!" + std::to_string(term->value);
      return z3::zext(context_.bv_const(name.c_str(), bits), term->width - bits);
    }
    case TermOp::Select:
      return z3::ite(encoded_.at(first), encoded_.at(second), encoded_.at(third));
    case TermOp::ZeroExtend:
      return z3::zext(word(first), term->width - first->width);
    case TermOp::SignExtend:
      return z3::sext(word(first), term->width - first->width);
    case TermOp::Extract:
      return word(first).extract(static_cast<unsigned>(term->value) + term->width - 1,
                                 static_cast<unsigned>(term->value));
    default:
      return encodeWords(term->op, word(first), word(second));
  }
}

z3::solver BitVectorEncoding::solverFor(std::span<const Question> questions) {
  std::vector<Term> roots;
  for (const Question& question : questions) {
    roots.insert(roots.end(), {question.path, question.event});
  }
  z3::solver solver = z3::tactic(context_, "qfbv").mk_solver();
  for (const Term term : coneOf(roots)) {
    if (!encoded_.contains(term)) {
      const z3::expr encoded = encode(term);
      encoded_.emplace(term, term->width == 1 && !encoded.is_bool() ? encoded == context_.bv_val(1, 1) : encoded);
    }
    if (term->op == TermOp::Variable) {
      const Variable& variable = terms_.variables()[term->value];
      solver.add(z3::uge(word(term), context_.bv_val(variable.least, term->width)));
      solver.add(z3::ule(word(term), context_.bv_val(variable.most, term->width)));
    }
  }
  z3::expr_vector events(context_);
  for (const Question& question : questions) {
    events.push_back(encoded_.at(question.path) && encoded_.at(question.event));
  }
  solver.add(z3::mk_or(events));
  return solver;
}

std::string BitVectorEncoding::script(std::span<const Question> questions) { return solverFor(questions).to_smt2(); }

Answer BitVectorEncoding::ask(std::span<const Question> questions, unsigned work) {
  z3::solver solver = solverFor(questions);
  solver.set("rlimit", work);
  const z3::check_result result = solver.check();
  if (result != z3::sat) {
    return {result == z3::unsat ? Answer::Kind::Impossible : Answer::Kind::Unknown, {}};
  }
  Answer answer{Answer::Kind::Possible, leastAssignment(terms_)};
  const z3::model model = solver.get_model();
  for (const auto& [term, encoded] : encoded_) {
    uint64_t value = 0;
    if (term->op == TermOp::Variable && model.eval(word(term)).is_numeral_u64(value)) {
      answer.witness[term->value] = value;
    }
  }
  return answer;
}

}  // namespace kfcheck::proof
