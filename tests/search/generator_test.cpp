// Generated scenarios, the RapidCheck properties, and the fuzzers' readings of bytes.
#include <gmock/gmock.h>

#include "fuzz/fuzzers/fuzzer.h"
#include "harness/foreign/headers/header_target.h"
#include "harness/report/report.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "properties/generate/generator.h"
#include "properties/generate/long_history.h"
#include "properties/generate/palette.h"
#include "properties/rapid/properties.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

struct Ground {
  explicit Ground(Target& target, const Defines& defines = {})
      : searchSpace(target, defines, ClientKind::Intended), runner(target) {}

  std::optional<std::string> counterexampleOf(const Property& property, int tests) {
    Bench bench{runner, searchSpace};
    return falsify(property, bench, 1, tests);
  }

  SearchSpace searchSpace;
  Runner runner;
};

size_t keepBytes(uint8_t* /*data*/, size_t size, size_t /*room*/) { return size; }

void expectToKeepTheRulesAndPass(Ground& ground, Scenario (*generate)(Choices&, const SearchSpace&), uint64_t cases) {
  uint64_t dropped = 0;
  for (uint64_t seed = 0; seed < cases; ++seed) {
    Choices choices(seed);
    const Scenario scenario = generate(choices, ground.searchSpace);
    const Case prepared = ground.runner.prepare(scenario);
    if (!prepared.keepsTheRules()) {
      ++dropped;
      continue;
    }
    for (const Finding& finding : ground.runner.run(prepared, *scenario.seed, *scenario.schedule).findings) {
      ASSERT_TRUE(finding.blame == Blame::Caller && !finding.isError()) << finding.message << "\n"
                                                                        << printScenario(scenario);
    }
  }
  EXPECT_LT(dropped, cases / 100);
}

TEST(Generator, KeepsTheRulesOfTheVariantsAndPassesOnTheModel) {
  ModelTarget model;
  Ground ground(model);
  expectToKeepTheRulesAndPass(ground, generateVariant, 1000);
  EXPECT_GT(ground.runner.reach().calls[ordinal(Op::SetTensorScaleA)], 0U);
  EXPECT_GT(ground.runner.reach().calls[ordinal(Op::SetTensorScaleB)], 0U);
}

TEST(Generator, KeepsTheRulesPassesOnTheModelAndReachesEveryCorner) {
  ModelTarget model;
  Ground ground(model);
  expectToKeepTheRulesAndPass(ground, generateScenario, 2500);
  // Scales belong to a variant.
  EXPECT_THAT(Report{.reach = ground.runner.reach()}.neverReached(),
              testing::ElementsAre("a form of SetTensorScaleA", "a form of SetTensorScaleB"));
  EXPECT_THAT(ground.searchSpace.impossibleCalls(), testing::IsEmpty());
  EXPECT_THAT(SearchSpace(model, {}, ClientKind::Intended, Chip::Ascend2201).impossibleCalls(),
              testing::ElementsAre(Op::SetTensorScaleA, Op::SetTensorScaleB));
}

TEST(Generator, HonoursBuildSettings) {
  ModelTarget model;
  Ground ground(model, {{"MAX_MSG_COUNT", "16"}, {"__MIX_CORE_AIC_RATION__", "1"}});
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Choices choices(seed);
    const Scenario scenario = generateScenario(choices, ground.searchSpace);
    EXPECT_EQ(Build::of(scenario).ringSlots, 16U);
    EXPECT_EQ(scenario.launch.ratio, 1U);
  }
}

TEST(Generator, UsesAllOfASampleAndNothingElse) {
  ModelTarget model;
  const SearchSpace searchSpace(model, {}, ClientKind::Intended, {}, {}, SearchSpace::Breadth::Sample);
  std::set<Signature> used;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Choices choices(seed);
    for (const ObjectDecl& object : generateScenario(choices, searchSpace).objects) {
      used.insert(object.signature);
    }
  }
  EXPECT_EQ(used.size(), paletteSample().size());
  EXPECT_TRUE(used == std::set(paletteSample().begin(), paletteSample().end()));
}

TEST(Properties, HoldOnTheModel) {
  ModelTarget model;
  Ground ground(model);
  for (const Property& property : allProperties()) {
    EXPECT_EQ(ground.counterexampleOf(property, 100), std::nullopt) << property.name;
  }
  EXPECT_EQ(ground.counterexampleOf({"scenarios print back", Check::None, scenariosPrintBack}, 200), std::nullopt);
}

TEST(Properties, HoldOnTheVendorHeaders) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget target(HeaderFiles::find(vendorHeaders()));
  Ground ground(target);
  for (const Property& property : allProperties()) {
    EXPECT_EQ(ground.counterexampleOf(property, 50), std::nullopt) << property.name;
  }
}

TEST(Properties, TheRingPropertyShrinksAFaultyRollback) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "void RollBackMsgImpl", "MAX_MSG_COUNT -1", "MAX_MSG_COUNT - 2"}});
  HeaderTarget target(HeaderFiles::find({}, edited.path() / "kfc_comm_gm.h"));
  EXPECT_THAT(Ground(target).counterexampleOf(allProperties().front(), 300),
              testing::Optional(testing::HasSubstr("receive and roll back")));
}

TEST(MessageFuzzer, TheModelRefusesMalformedMessagesWithItsRingIntact) {
  ModelTarget model;
  Ground ground(model);
  const Fuzzer& fuzzer = fuzzerNamed("message");
  std::vector<uint8_t> room(kInputTagBytes + fuzzer.maxBytes);
  std::set<std::string> refusals;
  for (size_t seed = 0, size = 0; seed < 6000; ++seed) {
    size = mutateInput(fuzzer, room, seed % 40 == 0 ? 0 : size, seed, keepBytes);
    const Scenario scenario = decodeInput(fuzzer, std::span(room).first(size), ground.searchSpace);
    const Outcome outcome = ground.runner.run(ground.runner.prepare(scenario), *scenario.seed, *scenario.schedule);
    ASSERT_NE(outcome.ending, Ending::Halted) << printScenario(scenario);
    for (const Finding& finding : outcome.findings) {
      ASSERT_TRUE(!finding.isError() || finding.isRule()) << finding.message << "\n" << printScenario(scenario);
      if (finding.check == Check::QueueRefused) {
        refusals.insert(finding.subject.key());
      }
    }
  }
  // The harness refuses a wild address for any target, so that one is no credit to the model.
  refusals.erase("an address or a size in it leads outside memory");
  EXPECT_GE(refusals.size(), 6U);
}

TEST(LongHistories, KeepTheRulesAndPassAThousandRequests) {
  ModelTarget model;
  Ground ground(model);
  const std::vector<Scenario> histories = generateLongHistories(1, ground.searchSpace);
  ASSERT_EQ(histories.size(), 9U);
  for (const Scenario& history : histories) {
    const Case prepared = ground.runner.prepare(history);
    EXPECT_TRUE(prepared.keepsTheRules()) << printScenario(history);
    EXPECT_GT(prepared.plan.calls, 2 * (&history == histories.data() ? kRunsOfLongestHistory : kRunsOfLongHistory));
  }
}

TEST(FuzzerInputs, AreKnownByTheirTagOrTheirFolder) {
  for (const Fuzzer& fuzzer : allFuzzers()) {
    std::string input = taggedInput(fuzzer, asBytes("abc"));
    EXPECT_EQ(fuzzerOfInput("anywhere/x", input), &fuzzer);
    EXPECT_EQ(fuzzerOfInput(std::filesystem::path(fuzzer.name) / "0123", "abc"), &fuzzer);
    EXPECT_EQ(fuzzerOfInput(std::filesystem::path(fuzzer.name) / "x.toml", "abc"), nullptr);
    ++input[kInputTagBytes - 1];
    EXPECT_THROW(fuzzerOfInput("x", input), InputError);
  }
}

}  // namespace
}  // namespace kfcheck
