#include "properties/proofs/solver/solver.h"

#include <algorithm>

#include "properties/proofs/solver/bit_vectors.h"
#include "properties/proofs/solver/integers.h"
#include "properties/proofs/solver/search.h"

namespace kfcheck::proof {
namespace {

// Z3's rlimit. Its own timeout does not always interrupt nonlinear arithmetic.
constexpr unsigned kIntegerWork = 200'000;
constexpr unsigned kPlainIntegerWork = 20'000;
constexpr unsigned kBitVectorWork = 10'000'000;
constexpr unsigned kMultiplierWork = 2'000'000;

bool isNonlinear(Question question) { return question.path->nonlinear || question.event->nonlinear; }

/// Adders and comparisons of 64 bits are hard for bit-vectors too. Masks and long chains of selects are not.
bool suitsIntegers(std::span<const Question> questions) {
  constexpr ptrdiff_t kMaxSelects = 24;
  std::vector<Term> roots;
  for (const Question& question : questions) {
    roots.insert(roots.end(), {question.path, question.event});
  }
  const std::vector<Term> cone = coneOf(roots);
  const auto worksOnBits = [](Term term) {
    return term->width > 1 && term->op >= TermOp::And && term->op <= TermOp::LShr;
  };
  return std::none_of(cone.begin(), cone.end(), worksOnBits) &&
         std::count_if(cone.begin(), cone.end(), [](Term term) { return term->op == TermOp::Select; }) <= kMaxSelects;
}

Answer checked(const Answer& answer, std::span<const Question> questions) {
  return answer.kind != Answer::Kind::Possible || firstWitnessed(questions, answer.witness) ? answer : Answer{};
}

}  // namespace

struct Solver::Encodings {
  Encodings(const Terms& terms, Audit audit) : bitVectors(context, terms), integers(context, terms, audit) {}

  z3::context context;
  BitVectorEncoding bitVectors;
  IntegerEncoding integers;
};

Solver::Solver(const Terms& terms, Audit audit) : encodings_(std::make_unique<Encodings>(terms, audit)) {}
Solver::~Solver() = default;

const AuditTally& Solver::audited() const { return encodings_->integers.audited(); }

Answer Solver::ask(std::span<const Question> questions, const QuerySink& sink) {
  if (sink) {
    sink("bit-vectors", encodings_->bitVectors.script(questions));
  }
  std::vector<Question> open;
  bool multiplies = false;
  const bool plainArithmetic = suitsIntegers(questions);
  for (const Question& question : questions) {
    if (question.event->is(0) || question.path->is(0)) {
      continue;
    }
    Answer answer;
    if (plainArithmetic || isNonlinear(question)) {
      answer = checked(encodings_->integers.ask(question, kIntegerWork, sink), questions);
    }
    if (answer.kind == Answer::Kind::Possible) {
      return answer;
    }
    if (answer.kind == Answer::Kind::Unknown) {
      open.push_back(question);
      multiplies = multiplies || isNonlinear(question);
    }
  }
  if (open.empty()) {
    return {Answer::Kind::Impossible, {}};
  }
  return checked(encodings_->bitVectors.ask(open, multiplies ? kMultiplierWork : kBitVectorWork), questions);
}

bool Solver::isPlainlyImpossible(Question question) {
  if (question.event->is(0)) {
    return true;
  }
  Answer answer;
  if (isNonlinear(question) || suitsIntegers({&question, 1})) {
    answer = encodings_->integers.ask(question, kPlainIntegerWork);
  }
  if (!isNonlinear(question) && checked(answer, {&question, 1}).kind == Answer::Kind::Unknown) {
    answer = encodings_->bitVectors.ask({&question, 1}, kMultiplierWork);
  }
  return answer.kind == Answer::Kind::Impossible;
}

}  // namespace kfcheck::proof
