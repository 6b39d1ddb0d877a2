#include <gmock/gmock.h>
#include <z3++.h>

#include "properties/proofs/change.h"
#include "tests/proofs/snippet.h"
#include "tests/support/files.h"

namespace kfcheck::proof {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

constexpr const char* kSmallObligations = R"(
#define CLAIM(condition) require(condition, Check::ArithOffset, "claim")
extern "C" int sched_yield();

OBLIGATION(needle, "needle", "") { CLAIM(any("x", 0, ~0ULL) * 0x9E3779B97F4A7C15 != 0x1234567); }
OBLIGATION(product, "product", "") {
  const uint64_t x = any("x", 1, kInt32Max), y = any("y", 1, kInt32Max), z = any("z", 1, kInt32Max);
  const uint64_t exact = productAtMost(choose("limit", 2) + UINT32_MAX, {x, y, z}, "x * y * z is small");
  require(uint32_t(x) * uint32_t(y) * uint32_t(z) == exact, Check::ArithOffset, choose("limit", 2) ? "beyond" : "within");
}
OBLIGATION(overflow, "overflow", "") { const int x = any("x", 0, kInt32Max); CLAIM(x + 1 > x); }
OBLIGATION(division, "division", "") { CLAIM(100 / (any("x", 0, 1000) - 77) != 101); }
OBLIGATION(stray, "stray", "") { int table[4] = {}; table[any("x", 0, 9)] = 1; CLAIM(true); }
OBLIGATION(real, "real", "") { CLAIM(float(any("x", 0, 9)) < 10); }
OBLIGATION(external, "external", "") { CLAIM(sched_yield() >= 0); }
OBLIGATION(vacuous, "vacuous", "") { const uint64_t x = any("x", 0, 9); assume(x + x == 7); CLAIM(false); }
OBLIGATION(vacuousCase, "vacuous case", "") { assume(any("x", 0, 9) > 20 * choose("case", 2)); CLAIM(true); }
OBLIGATION(undefined, "undefined", "") { uint64_t unset; CLAIM(unset != 5); }
OBLIGATION(failedLemma, "lemma", "") { hence(any("x", 0, 9) < 9, "step"); CLAIM(true); }

template <class Offset, class Next>
void walk(uint64_t extraTurns, Next next) {
  const uint64_t turns = any("turns", 0, 1 << 30), step = any("step", 1, 1 << 20);
  loopsTurnAtMost(turns);
  Offset offset = 0;
  for (uint32_t i = 0; i != turns + extraTurns; ++i) {
    CLAIM(offset == i * step);
    offset = next(offset, i, step);
  }
  require(offset == turns * step, Check::ArithOffset, "end");
}
constexpr auto kAdd = [](uint64_t offset, uint32_t, uint64_t step) { return offset + step; };
OBLIGATION(sum, "sum", "") { walk<uint64_t>(0, kAdd); }
OBLIGATION(recomputed, "recomputed", "") { walk<uint64_t>(0, [](uint64_t, uint32_t i, uint64_t step) { return (i + 1) * step; }); }
OBLIGATION(narrow, "narrow", "") { walk<uint32_t>(0, kAdd); }
OBLIGATION(late, "late", "") { walk<uint64_t>(0, [](uint64_t offset, uint32_t i, uint64_t step) { return offset + step + (i == 100); }); }
OBLIGATION(tooLong, "too long", "") { walk<uint64_t>(1, kAdd); }
OBLIGATION(alternating, "alternating", "") {
  const uint64_t turns = any("turns", 0, 1000);
  loopsTurnAtMost(turns);
  uint64_t side = 0;
  for (uint64_t i = 0; i < turns; ++i) side = 1 - side;
  CLAIM(side <= 1);
}
void countTo(uint64_t most) {
  const uint64_t turns = any("turns", 0, most);
  uint64_t done = 0;
  while (done < turns) ++done;
  CLAIM(done == turns);
}
OBLIGATION(shortLoop, "short loop", "") { countTo(20); }
OBLIGATION(longLoop, "long loop", "") { countTo(1000); }
)";

const Snippet& smallObligations() {
  static const Snippet snippet(kSmallObligations);
  return snippet;
}

LabelResult outcomeOf(const std::string& obligation, std::string_view label) {
  const ObligationResult result = smallObligations().prove(obligation);
  const LabelResult* found = result.find(label);
  return found != nullptr ? *found : throw std::invalid_argument(obligation + " has no label " + std::string(label));
}

void expectRefuted(const LabelResult& result, const std::string& input, const std::string& value) {
  EXPECT_EQ(result.status, ProofStatus::Refuted) << result.label << ": " << result.reason;
  EXPECT_THAT(result.values, Contains(Pair(input, value)));
}

void expectUndecided(const LabelResult& result, const std::string& reason) {
  EXPECT_EQ(result.status, ProofStatus::Undecided);
  EXPECT_THAT(result.reason, HasSubstr(reason));
}

TEST(Judge, FindsTheOneBadValueAmongAll) {
  const LabelResult result = outcomeOf("needle", "claim");
  ASSERT_EQ(result.status, ProofStatus::Refuted) << result.reason;
  EXPECT_EQ(std::stoull(result.values.at(0).second) * 0x9E3779B97F4A7C15, 0x1234567);
}

TEST(Judge, ProvesAProductUpToItsExactLimit) {
  const ObligationResult result = smallObligations().prove("product");
  EXPECT_EQ(result.find("within")->status, ProofStatus::Proved);
  EXPECT_EQ(result.find("beyond")->status, ProofStatus::Refuted) << result.find("beyond")->reason;
  EXPECT_THAT(result.assumptions, Contains("x * y * z is small"));
}

TEST(Judge, RefutesUndefinedBehaviourWithTheSmallestInput) {
  expectRefuted(outcomeOf("overflow", nameOf(Hazard::SignedOverflow).label), "x", "2147483647");
  expectRefuted(outcomeOf("overflow", "claim"), "x", "2147483647");
  expectRefuted(outcomeOf("division", nameOf(Hazard::DivisionByZero).label), "x", "77");
  expectRefuted(outcomeOf("stray", nameOf(Hazard::OutsideObject).label), "x", "4");
}

TEST(Judge, NamesWhatItCannotTranslate) {
  expectUndecided(outcomeOf("real", kWholeObligation), "`uitofp`");
  expectUndecided(outcomeOf("external", kWholeObligation), "external function sched_yield");
  expectUndecided(outcomeOf("long loop", kWholeObligation), "more than 128 turns at ");
}

TEST(Judge, ProvesNothingFromContradictoryAssumptions) {
  expectUndecided(outcomeOf("vacuous", kWholeObligation), "keeps the assumptions");
  expectUndecided(outcomeOf("vacuous case", kWholeObligation), "keeps the assumptions");
}

TEST(Judge, RefutesNothingThatDoesNotReplay) {
  expectUndecided(outcomeOf("undefined", "claim"), "native run passed");
  expectUndecided(outcomeOf("lemma", "step"), "the proof needs this");
}

TEST(Judge, ProvesLoopsOfAnyLengthBySummary) {
  for (const char* name : {"sum", "recomputed", "short loop"}) {
    const ObligationResult result = smallObligations().prove(name);
    EXPECT_EQ(result.status(), ProofStatus::Proved) << name;
    EXPECT_THAT(result.assumptions, testing::IsEmpty()) << name;
  }
}

TEST(Judge, RefutesLoopsThatGoWrongLate) {
  EXPECT_EQ(outcomeOf("narrow", "claim").status, ProofStatus::Refuted);
  expectRefuted(outcomeOf("late", "claim"), "turns", "102");
  expectRefuted(outcomeOf("too long", "end"), "turns", "0");
}

TEST(Judge, StatesTheBoundWhenItHasToUnroll) {
  const ObligationResult result = smallObligations().prove("alternating");
  EXPECT_EQ(result.status(), ProofStatus::Proved);
  EXPECT_TRUE(result.onlyShortLoops);
  EXPECT_THAT(result.assumptions, Contains(HasSubstr("at most 6 turns")));
}

TEST(Judge, ExportsQueriesThatZ3Reads) {
  const TempDir folder;
  ASSERT_EQ(smallObligations().prove("short loop", folder.path() / "loop").status(), ProofStatus::Proved);
  size_t queries = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder.path())) {
    z3::context context;
    z3::solver solver(context);
    solver.from_file(file.path().c_str());
    EXPECT_EQ(solver.check(), z3::unsat) << file.path();
    queries += solver.assertions().empty() ? 0U : 1U;
  }
  EXPECT_GT(queries, 0);
}

TEST(Audit, Z3ConfirmsEachLemmaOfObligationsThatMultiply) {
  const Snippet& snippet = smallObligations();
  for (const char* name : {"product", "sum", "recomputed"}) {
    const ObligationResult audited = judge(snippet.program, snippet.module, snippet.declaration(name), {}, Audit::Yes);
    EXPECT_GT(audited.audit.confirmed, 0U) << name;
    EXPECT_EQ(audited.audit.open + audited.audit.contradicted, 0U) << name;
  }
}

TEST(ProofsOfAChange, NoticeARequirementOrABuildThatDropsOut) {
  const ObligationResult whole{
      .name = "ring.receive",
      .ringSlots = 64,
      .labels = {{.label = "in the ring", .isRequirement = true}, {.label = "no assertion fails"}}};
  ObligationResult small = whole;
  small.ringSlots = 8;
  const auto lostWithout = [&](size_t label) {
    ObligationResult less = whole;
    less.labels.erase(less.labels.begin() + static_cast<ptrdiff_t>(label));
    return lostProofsOf({{less}, {whole}});
  };
  EXPECT_THAT(lostWithout(0), testing::ElementsAre(HasSubstr("no longer reaches \"in the ring\"")));
  EXPECT_THAT(lostWithout(1), testing::IsEmpty());
  EXPECT_THAT(lostProofsOf({{whole}, {whole, small}}), testing::ElementsAre(HasSubstr("MAX_MSG_COUNT 8")));
}

TEST(ProofsOfAChange, KnowARefutationOnlyIfItsCounterexampleFailedBefore) {
  REQUIRE_VENDOR_HEADERS();
  // Each mask drops bits of the instance id. The least counterexample has the lowest of them.
  const auto withMask = [](const std::string& mask) {
    const EditedHeaders edited({{"kfc_comm_gm.h", "KfcMsgGetInstID", "0x000000ff", mask}});
    return HeaderFiles::find({}, edited.path() / "kfc_comm_gm.h");
  };
  const auto isKnown = [&](const std::string& now, const std::string& before) {
    return refutationsOf(proveChange(withMask(now), {.names = {"message.head-word"}}, {.before = withMask(before)}))
        .at(0)
        .known;
  };
  EXPECT_TRUE(isKnown("0xfd", "0xfc"));
  EXPECT_FALSE(isKnown("0xfc", "0xfd"));
}

}  // namespace
}  // namespace kfcheck::proof
