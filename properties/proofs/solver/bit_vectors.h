// Terms as Z3 bit-vectors: exact, and quick unless unknowns are multiplied.
#pragma once

#include <z3++.h>

#include "properties/proofs/solver/answer.h"

namespace kfcheck::proof {

class BitVectorEncoding {
 public:
  BitVectorEncoding(z3::context& context, const Terms& terms) : context_(context), terms_(terms) {}

  /// Whether any of the events can happen. `work` is Z3's rlimit.
  Answer ask(std::span<const Question> questions, unsigned work);
  std::string script(std::span<const Question> questions);

 private:
  z3::solver solverFor(std::span<const Question> questions);
  z3::expr encode(Term term);
  z3::expr encodeWords(TermOp op, const z3::expr& left, const z3::expr& right);
  /// One-bit terms are kept as Booleans.
  z3::expr word(Term term);

  z3::context& context_;
  const Terms& terms_;
  std::unordered_map<Term, z3::expr> encoded_;
};

}  // namespace kfcheck::proof
