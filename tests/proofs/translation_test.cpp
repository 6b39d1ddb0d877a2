// The translation, and both encodings of it, against native runs of the same code.
#include <gtest/gtest.h>

#include <random>

#include "properties/proofs/solver/bit_vectors.h"
#include "properties/proofs/solver/integers.h"
#include "tests/proofs/snippet.h"

namespace kfcheck::proof {
namespace {

constexpr const char* kSamples = R"(
template <class T>
T mixed(T x, T y) {
  const T divisor = y == 0 || y == T(-1) ? 3 : y;
  return T(x / divisor + x % divisor * 5 - (x >> (y & 7)) + (x < y) + 2 * (x >= y) + 4 * (x <= y) + 8 * (x > y));
}
struct Pair { int32_t low; int16_t middle; uint8_t high; };
struct Wide { uint64_t words[4]; };
struct Bits { uint32_t few : 3, one : 1; int32_t many : 11; };
struct Shape { virtual uint64_t area(uint64_t side) { return side * side; } };
struct Strip : Shape { uint64_t area(uint64_t side) override { return side * 3; } };
Pair swapped(Pair pair) { return {pair.middle, int16_t(pair.low), uint8_t(~pair.high)}; }
uint64_t spoil(Wide wide) { return wide.words[1] += wide.words[3]; }
const uint64_t& larger(const uint64_t& x, const uint64_t& y) { return x < y ? y : x; }
uint64_t factorial(unsigned n) { return n == 0 ? 1 : n * factorial(n - 1); }
uint64_t constructed = factorial(5);

OBLIGATION(samples, "samples", "") {
  const uint64_t a = any("a", 0, ~0ULL), b = any("b", 0, ~0ULL), c = any("c", 0, ~0ULL);
  note("int8", mixed<int8_t>(a, b));
  note("uint16", mixed<uint16_t>(a, b));
  note("int32", mixed<int32_t>(a, b));
  note("uint64", mixed<uint64_t>(a, b));
  note("int64", mixed<int64_t>(a, b));
  note("wrapping product", uint64_t(uint32_t(a) * uint32_t(b)) * int32_t(c));
  note("signed product", int64_t(int16_t(a) * int16_t(b)) - int32_t(c));
  note("shifts", (a << 5) + (b >> 9) + (int64_t(c) >> 3) + (uint32_t(a) << (b & 31)));
  note("masks", (a & 0xFF0) | (b ^ c) | (c & 0xFF));
  note("exact division", uint64_t(uint8_t(a)) * (uint8_t(b) + 1) * 6 / ((uint8_t(b) + 1) * 2));
  note("rounding", (uint64_t(uint16_t(a)) * 16 + 7) / 8 + (uint64_t(uint16_t(b)) * 64 - 1) % 32);
  int64_t product = 0;
  uint32_t sum = 0;
  note("overflow", __builtin_mul_overflow(int64_t(a), int64_t(b), &product) + 2 * __builtin_add_overflow(uint32_t(a), uint32_t(c), &sum));
  note("results", product + sum);
  note("logic", (a > b && b > c) || !(a & 1) ? a - b : c);

  const Pair pair = swapped({int32_t(a), int16_t(b), uint8_t(c)});
  note("pair", pair.low + 3ULL * pair.middle + 7ULL * pair.high);
  Wide wide{{a, b, c, a ^ b}};
  note("by value", spoil(wide) + wide.words[1]);
  wide.words[c % 4] = 11;
  note("unknown index", wide.words[a % 4] + reinterpret_cast<uint8_t*>(&wide)[b % 32]);
  uint8_t bytes[12];
  __builtin_memset(bytes, int(c), sizeof bytes);
  __builtin_memcpy(bytes + 3, &a, 6);
  uint64_t straddling = 0;
  __builtin_memcpy(&straddling, bytes + 1, 8);
  note("bytes", straddling);
  Bits bits{};
  bits.few = a, bits.one = b, bits.many = c;
  note("bit-fields", bits.few + bits.one * 8 + bits.many * 16);
  note("reference", larger(a, b));
  Strip strip;
  Shape& shape = strip;
  note("virtual", shape.area(a) + constructed);

  uint64_t chosen = 0;
  switch (a % 5) {
    case 0: chosen = b;
    case 1: chosen += 2; break;
    case 3: if (b & 1) break; chosen = c; break;
    default: chosen = 9;
  }
  note("switch", chosen);
  uint64_t total = 0;
  for (unsigned i = 0; i < 5; ++i) {
    if ((a >> i & 7) == 7) break;
    if (b >> i & 1) continue;
    for (unsigned j = 0; j < 3; ++j) total += c + i * j;
  }
  note("loops", total);
}
)";

class Translation : public testing::Test {
 protected:
  /// Small values, and those at the edges of each width, are where translations go wrong.
  uint64_t randomWord() {
    const uint64_t edge = uint64_t{1} << (8 * (random() % 8) + 7);
    const std::array<uint64_t, 5> kinds{random(), random() % 20, -(random() % 20), edge + random() % 3 - 1,
                                        random() >> random() % kWordBits};
    return kinds[random() % kinds.size()];
  }

  Assignment randomInputs() {
    Assignment values = leastAssignment(terms);
    for (const Term input : execution.inputs) {
      values[input->value] = randomWord();
    }
    return values;
  }

  std::map<std::string, uint64_t> nativeNotes(const Assignment& values) {
    NamedValues inputs;
    for (const Term input : execution.inputs) {
      inputs.emplace_back(terms.variables()[input->value].name, std::to_string(values[input->value]));
    }
    const NativeRun run = snippet.program.run("samples", "nothing", inputs);
    EXPECT_EQ(run.outcome, "passed");
    std::map<std::string, uint64_t> notes;
    for (const auto& [name, value] : run.notes) {
      notes[name] = std::stoull(value);
    }
    return notes;
  }

  /// A path on which each input lies within `slack` of its value.
  Term near(const Assignment& values, uint64_t slack) {
    Term path = terms.truth(true);
    for (const Term input : execution.inputs) {
      const uint64_t value = values[input->value];
      const Term least = terms.constant(value - std::min(value, slack));
      const Term most = terms.constant(value + std::min(~value, slack));
      path = terms.extendPath(path, terms.negation(terms.binary(TermOp::ULess, input, least)));
      path = terms.extendPath(path, terms.negation(terms.binary(TermOp::ULess, most, input)));
    }
    return path;
  }

  Term equals(Term term, uint64_t value) { return terms.binary(TermOp::Equal, term, terms.constant(value)); }

  std::mt19937_64 random{5};
  Snippet snippet{kSamples};
  Terms terms;
  Execution execution = execute(snippet.module, snippet.declaration("samples").routine, terms,
                                {.proves = [](Term, Term) { return false; }});
  z3::context context;
};

TEST_F(Translation, ComputesWhatNativeCodeDoes) {
  std::vector<Term> roots{execution.path};
  for (const auto& [name, term] : execution.notes) {
    roots.push_back(term);
  }
  ASSERT_EQ(execution.notes.size(), 23);
  Evaluator evaluator(roots);
  for (int trial = 0; trial < 150; ++trial) {
    const Assignment values = randomInputs();
    const auto native = nativeNotes(values);
    evaluator.run(values);
    ASSERT_EQ(evaluator[execution.path], 1);
    for (const auto& [name, term] : execution.notes) {
      ASSERT_EQ(evaluator[term], native.at(name)) << name << " for " << testing::PrintToString(values);
    }
  }
}

TEST_F(Translation, BitVectorsAllowTheNativeValueAndNoOther) {
  BitVectorEncoding encoding(context, terms);
  for (int trial = 0; trial < 12; ++trial) {
    const Assignment values = randomInputs();
    const auto native = nativeNotes(values);
    Term pinned = terms.truth(true);
    for (const Term input : execution.inputs) {
      pinned = terms.extendPath(pinned, equals(input, values[input->value]));
    }
    std::vector<Question> differences;
    for (const auto& [name, term] : execution.notes) {
      differences.push_back({pinned, terms.negation(equals(term, native.at(name)))});
    }
    EXPECT_EQ(encoding.ask(differences, 10'000'000).kind, Answer::Kind::Impossible) << testing::PrintToString(values);
    const Question reachable{pinned, terms.truth(true)};
    EXPECT_EQ(encoding.ask({&reachable, 1}, 10'000'000).kind, Answer::Kind::Possible);
  }
}

TEST_F(Translation, IntegersNeverRuleOutTheNativeValue) {
  int ruledOut = 0;
  for (uint64_t trial = 0; trial < 6; ++trial) {
    const Assignment values = randomInputs();
    const auto native = nativeNotes(values);
    const Term path = near(values, trial % 2 * 3);
    for (const auto& [name, term] : std::span(execution.notes).first(15)) {
      IntegerEncoding encoding(context, terms);
      EXPECT_NE(encoding.ask({path, equals(term, native.at(name))}, 5'000).kind, Answer::Kind::Impossible)
          << name << " for " << testing::PrintToString(values);
      const Answer other = encoding.ask({path, equals(term, native.at(name) + 1'000'003)}, 5'000);
      ruledOut += other.kind == Answer::Kind::Impossible ? 1 : 0;
    }
  }
  EXPECT_GT(ruledOut, 30) << "an encoding that rules nothing out would pass the check above";
}

TEST(ProductBounds, ShowOnlyWhatHoldsAtEveryPoint) {
  constexpr Atom kAtoms = 4;
  std::mt19937_64 random(7);
  const auto below = [&](uint64_t limit) { return static_cast<Wide>(random() % limit); };
  const auto randomPolynomial = [&] {
    Polynomial sum(below(3) == 0 ? -below(3) : below(200));
    for (Wide term = below(2); term < 2; ++term) {
      Polynomial product(below(7) - 4);
      for (Atom atom = 0; atom < kAtoms; ++atom) {
        product = below(2) == 0 ? product : product * Polynomial::of(atom);
      }
      sum = sum + product;
    }
    return sum;
  };
  const auto valueAt = [](const Polynomial& polynomial, unsigned point) {
    Wide sum = 0;
    for (auto [monomial, product] : polynomial.terms()) {
      for (const Atom atom : monomial) {
        product *= (point >> 2 * atom & 3) + atom % 2;
      }
      sum += product;
    }
    return sum;
  };
  const std::vector<Interval> ranges{{0, 3}, {1, 4}, {0, 3}, {1, 4}};
  int shownByFacts = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const std::array facts{randomPolynomial(), randomPolynomial(), randomPolynomial()};
    const Polynomial claim = randomPolynomial();
    ProductBounds bounds(ranges);
    const bool shownByRanges = bounds.showsNonNegative(claim);
    std::for_each(facts.begin(), facts.end(), [&](const Polynomial& fact) { bounds.assume(fact); });
    if (!bounds.showsNonNegative(claim)) {
      continue;
    }
    shownByFacts += shownByRanges ? 0 : 1;
    for (unsigned point = 0; point < 1U << 2 * kAtoms; ++point) {
      const auto holds = [&](const Polynomial& polynomial) { return valueAt(polynomial, point) >= 0; };
      ASSERT_TRUE(holds(claim) || !std::all_of(facts.begin(), facts.end(), holds)) << "trial " << trial;
    }
  }
  EXPECT_GT(shownByFacts, 100);
}

}  // namespace
}  // namespace kfcheck::proof
