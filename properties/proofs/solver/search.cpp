#include "properties/proofs/solver/search.h"

#include <algorithm>
#include <bit>

#include "model/machine/units.h"

namespace kfcheck::proof {
namespace {

Evaluator evaluatorOf(std::span<const Question> questions, std::span<const Term> others = {}) {
  std::vector<Term> roots(others.begin(), others.end());
  for (const Question& question : questions) {
    roots.insert(roots.end(), {question.path, question.event});
  }
  return Evaluator(roots);
}

bool happens(const Evaluator& values, const Question& question) {
  return values[question.path] != 0 && values[question.event] != 0;
}

class RandomValues {
 public:
  uint64_t below(uint64_t limit) { return scramble(drawn_++) % limit; }

  /// The ends of the range, small values and every order of magnitude all come up often.
  uint64_t of(const Variable& variable, uint64_t another) {
    const uint64_t span = variable.most - variable.least;
    const auto bits = static_cast<unsigned>(below(static_cast<uint64_t>(std::bit_width(span)) + 1));
    const std::array<uint64_t, 8> offsets{0,
                                          0,
                                          below(4),
                                          below(20),
                                          scramble(drawn_++) & maskOf(bits),
                                          maskOf(bits),
                                          span,
                                          another - variable.least - below(2)};
    return variable.least + std::min(offsets[below(offsets.size())], span);
  }

 private:
  uint64_t drawn_ = 0;
};

class Shrinker {
 public:
  Shrinker(const Terms& terms, std::span<const Question> questions, Assignment witness)
      : variables_(terms.variables()),
        questions_(questions),
        values_(evaluatorOf(questions)),
        best_(std::move(witness)) {}

  Assignment run() {
    constexpr unsigned kMaxRounds = 6;
    for (size_t index = 0; index < best_.size(); ++index) {
      best_[index] = std::binary_search(used_.begin(), used_.end(), index) ? best_[index] : variables_[index].least;
    }
    Assignment before;
    for (unsigned round = 0; round < kMaxRounds && before != best_; ++round) {
      before = best_;
      for (const size_t index : used_) {
        while (tradeDown(index)) {
        }
        lower(index);
      }
    }
    return best_;
  }

 private:
  bool accept(Assignment candidate) {
    values_.run(candidate);
    const bool stillHappens = std::any_of(questions_.begin(), questions_.end(),
                                          [&](const Question& question) { return happens(values_, question); });
    if (stillHappens) {
      best_ = std::move(candidate);
    }
    return stillHappens;
  }

  /// The turn of a loop has to come down with the input that limits it.
  [[nodiscard]] Assignment with(size_t index, uint64_t value) const {
    Assignment candidate = best_;
    for (const size_t other : used_) {
      if (variables_[other].kind == Variable::Kind::LoopTurn && best_[index] - best_[other] <= 1) {
        candidate[other] = std::max(variables_[other].least, value - std::min(value, best_[index] - best_[other]));
      }
    }
    candidate[index] = value;
    return candidate;
  }

  bool tryValue(size_t index, uint64_t value) {
    Assignment alone = best_;
    alone[index] = value;
    return accept(alone) || accept(with(index, value));
  }

  void lower(size_t index) {
    constexpr uint64_t kTriedOneByOne = 4;
    uint64_t least = variables_[index].least;
    for (uint64_t tried = 0; tried < kTriedOneByOne && least < best_[index] && !tryValue(index, least); ++tried) {
      ++least;
    }
    while (least < best_[index]) {
      const uint64_t middle = least + (best_[index] - least) / 2;
      least = tryValue(index, middle) ? least : middle + 1;
    }
  }

  /// Halves one factor of a product, and doubles a later one if the product has to stay.
  bool tradeDown(size_t index) {
    const uint64_t half = best_[index] / 2 + 1;
    if (half >= best_[index] || half < variables_[index].least) {
      return false;
    }
    return tryValue(index, half) || std::any_of(used_.begin(), used_.end(), [&](size_t later) {
             Assignment candidate = with(index, half);
             candidate[later] *= 2;
             return later > index && variables_[later].kind == Variable::Kind::Input &&
                    best_[later] <= variables_[later].most / 2 && accept(candidate);
           });
  }

  const std::vector<Variable>& variables_;
  std::span<const Question> questions_;
  Evaluator values_;
  std::vector<size_t> used_ = values_.variables();
  Assignment best_;
};

}  // namespace

std::vector<std::optional<Assignment>> searchWitnesses(const Terms& terms, std::span<const Term> assumptions,
                                                       std::span<const Question> questions, unsigned steps) {
  std::vector<std::optional<Assignment>> witnesses(questions.size());
  Evaluator assumed(assumptions);
  Evaluator values = evaluatorOf(questions, assumptions);
  const std::vector<size_t> variables = values.variables();
  RandomValues random;
  Assignment current = leastAssignment(terms);
  ptrdiff_t mostKept = 0;
  for (unsigned step = 0; step < (variables.empty() ? 1 : steps); ++step) {
    Assignment next = current;
    for (uint64_t changes = step == 0 ? 0 : 1 + random.below(3); changes > 0; --changes) {
      const size_t index = variables[random.below(variables.size())];
      next[index] = random.of(terms.variables()[index], next[variables[random.below(variables.size())]]);
    }
    assumed.run(next);
    const auto kept =
        std::count_if(assumptions.begin(), assumptions.end(), [&](Term term) { return assumed[term] != 0; });
    if (kept < mostKept) {
      continue;
    }
    mostKept = kept;
    current = std::move(next);
    values.run(current);
    for (size_t index = 0; index < questions.size(); ++index) {
      if (!witnesses[index] && happens(values, questions[index])) {
        witnesses[index] = current;
      }
    }
  }
  return witnesses;
}

std::optional<size_t> firstWitnessed(std::span<const Question> questions, const Assignment& assignment) {
  Evaluator values = evaluatorOf(questions);
  values.run(assignment);
  const auto first = std::find_if(questions.begin(), questions.end(),
                                  [&](const Question& question) { return happens(values, question); });
  return first != questions.end() ? std::optional(static_cast<size_t>(first - questions.begin())) : std::nullopt;
}

Assignment shrinkWitness(const Terms& terms, std::span<const Question> questions, Assignment witness) {
  return Shrinker(terms, questions, std::move(witness)).run();
}

}  // namespace kfcheck::proof
