// Campaigns: counted work, the corpus, and what goes wrong in workers.
#include "fuzz/campaign/campaign.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "fuzz/fuzzers/raw_messages.h"
#include "harness/foreign/function_ids.h"
#include "harness/scenario/raw_fields.h"
#include "harness/support/limits.h"
#include "harness/support/not_modelled.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct CampaignRig {
  CampaignRig(Target& target, Campaign::Settings settings)
      : runner(target),
        searchSpace(target, {}, ClientKind::Intended),
        triage(runner, {.out = out.path(), .replayCommand = [](const std::string& file) { return file; }}),
        campaign(triage, searchSpace, report, std::move(settings)) {}

  TempDir out;
  Runner runner;
  SearchSpace searchSpace;
  Triage triage;
  Report report;
  Campaign campaign;
};

/// Few enough for a test.
Campaign::Settings smallSlices(unsigned jobs) {
  return {.jobs = jobs, .casesPerSlice = 20, .effortPerSlice = 100 * kEffortOfEmptyCase};
}

TEST(Campaign, DoesTheSameCountedWorkWithAnyNumberOfWorkers) {
  ModelTarget model;
  const std::array fuzzers{&fuzzerNamed("message"), &fuzzerNamed("queue")};
  const auto work = [&](unsigned jobs, uint64_t seed) {
    Campaign::Settings settings = smallSlices(jobs);
    settings.seed = seed;
    CampaignRig rig(model, settings);
    CorpusFolder corpus({});
    rig.campaign.generate(uint64_t{3});
    rig.campaign.fuzz(fuzzers, uint64_t{2}, corpus);
    rig.campaign.fuzz(fuzzers, uint64_t{2}, corpus);
    EXPECT_THAT(rig.report.undecided, IsEmpty());
    EXPECT_EQ(rig.triage.hasFailure(), false);
    EXPECT_GT(rig.report.reach.cases, 200U);
    return std::tuple(rig.report.reach.cases, rig.report.reach.calls, rig.report.reach.corners);
  };
  const auto alone = work(1, 1);
  EXPECT_EQ(work(3, 1), alone);
  EXPECT_NE(work(1, 2), alone);
}

TEST(Campaign, RemovesOnlyItsOwnInputsAndPassesOverDamagedOnes) {
  ModelTarget model;
  CampaignRig rig(model, smallSlices(2));
  const TempDir folder;
  const std::array fuzzers{&fuzzerNamed("queue")};
  const std::string idle = taggedInput(*fuzzers[0], {});
  std::string newer = idle;
  ++newer.back();
  const std::array others{folder.write("queue/old", idle + '\0'), folder.write("queue/newer", newer),
                          folder.write("queue/huge", ""), folder.write("queue/pruned-by-another", idle)};
  std::filesystem::resize_file(others[2], limits::kFileBytes + 1);
  CorpusFolder corpus(folder.path());
  std::filesystem::remove(others[3]);
  const std::filesystem::path copiedIn = folder.write("queue/copied-in", idle + '\0' + '\0');

  rig.campaign.fuzz(fuzzers, uint64_t{2}, corpus);
  const size_t found = corpus.inputsOf(*fuzzers[0]).size();
  EXPECT_GT(found, 5U);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path() / "queue"), {}), found + 2);
  corpus.prune(*fuzzers[0], [](Bytes /*input*/) { return true; });
  const std::vector<std::filesystem::path> left(std::filesystem::directory_iterator(folder.path() / "queue"), {});
  EXPECT_THAT(left, testing::UnorderedElementsAre(others[0], others[1], others[2], copiedIn));
  EXPECT_THAT(corpus.unreadable(), ElementsAre(HasSubstr("huge"), HasSubstr("format version 2")));
  EXPECT_THAT(rig.report.undecided, IsEmpty());
}

TEST(Campaign, RepeatsRawMessagesUntilTheRingWraps) {
  ModelTarget model;
  CampaignRig rig(model, smallSlices(1));
  const Fuzzer& fuzzer = fuzzerNamed("message");
  CorpusFolder corpus({});
  corpus.add(fuzzer, {"one message", taggedInput(fuzzer, std::vector<uint8_t>(kRawPreambleBytes + kMessageBytes))});
  rig.campaign.repeatRawMessages(corpus);
  EXPECT_EQ(rig.report.reach.calls[ordinal(Op::PostRaw)], kDefaultRingSlots + 1);
  EXPECT_EQ(rig.report.reach.corners[ordinal(Corner::RingWrap)], 1U);
}

TEST(CorpusFolder, SaysWhatItCouldNotSave) {
  const TempDir folder;
  CorpusFolder corpus(folder.path());
  std::filesystem::remove(folder.path() / "queue");
  folder.write("queue", "no longer a folder");
  corpus.save(fuzzerNamed("queue"), {"name", "bytes"});
  EXPECT_THAT(corpus.unsaved(), ElementsAre(HasSubstr("queue/name")));
}

TEST(Campaign, IsUndecidedByNameIfAWorkerMeetsWhatIsNotModelled) {
  class PartlyModelled : public ModelTarget {
   public:
    std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override {
      if (lacksOlderChip && build.chip == Chip::Ascend2201) {
        throw NotModelled("some_intrinsic is not modelled");
      }
      return ModelTarget::open(build, findings);
    }
    bool lacksOlderChip = false;
  };
  PartlyModelled target;
  CampaignRig rig(target, smallSlices(1));
  target.lacksOlderChip = true;
  rig.campaign.generate(uint64_t{1});
  rig.triage.conclude(rig.report);
  EXPECT_THAT(rig.report.undecided, ElementsAre("some_intrinsic is not modelled"));
  EXPECT_GT(rig.report.reach.cases, 0U);
}

TEST(Slices, AreDoneAgainIfTheirWorkerIsKilled) {
  const TempDir folder;
  std::vector<std::string> done;
  const auto body = [&](Worker& worker) {
    if (std::filesystem::create_directory(folder.path() / "first")) {
      raise(SIGKILL);
    }
    worker.send({WorkerMessage::Kind::Input, "label", "text"});
  };
  runSlices(
      {.count = 1,
       .slice =
           [&](uint64_t /*number*/) {
             return Slice{"name", body};
           },
       .preview = [](std::string_view /*name*/, const WorkerMessage& /*message*/) {},
       .takeIn =
           [&](const FinishedSlice& slice) { done.push_back(slice.wasKilled ? "killed" : slice.messages.at(0).text); },
       .isOver = [] { return false; },
       .tick = [](uint64_t /*cases*/) {}});
  EXPECT_THAT(done, ElementsAre("killed", "text"));
}

TEST(Campaign, FailsFastOnAFaultThatOnlyGeneratedCasesShow) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("struct MatmulOrgShape", "uint32_t orgKb;", "uint16_t orgKb;")});
  HeaderTarget target(headerAlone(edited.path(), kQueueHeaderName));
  CampaignRig rig(target, {.jobs = 2, .failFast = true});
  rig.campaign.generate(Seconds(300));
  rig.triage.conclude(rig.report);
  ASSERT_EQ(rig.report.findings.size(), 1U);
  EXPECT_EQ(rig.report.findings[0].finding.check, Check::ArithTruncation);
  EXPECT_TRUE(runTrial(rig.runner, loadScenario(rig.report.findings[0].reproducer), {.schedules = 1})
                  .found("arith.truncation"));
}

TEST(FunctionIds, AreReadFromTheEnumeration) {
  const FunctionIds ids = declaredFunctionIds(
      "enum class KFC_Enum : uint16_t;\nenum class KFC_Enum : uint16_t {\n  FIRST = 0x300,  // Not, this.\n  NEXT,\n"
      "#if A\n  ALIAS = FIRST, /* nor = 1, */\n#endif\n  SUM = FIRST + 7, AFTER_SUM,\n  LAST = 9u\n};\nenum Other { X "
      "};");
  EXPECT_EQ(ids, (FunctionIds{{"FIRST", FunctionCode{0x300}},
                              {"NEXT", FunctionCode{0x301}},
                              {"ALIAS", FunctionCode{0x300}},
                              {"LAST", FunctionCode{9}}}));
}

TEST(MessageFuzzer, ReachesAFunctionAndAFlagThatOnlyTheNewCodeHas) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited(
      {inQueue("", "CONVFUNC_END,", "CONVFUNC_END, MMFUN_PROBE = 0x0777,"),
       inQueue("", "uint32_t iterateFakeMsg : 1;", "uint32_t iterateFakeMsg : 1; uint32_t probes : 1;")});
  HeaderTarget target(headerAlone(edited.path(), kQueueHeaderName));
  const SearchSpace searchSpace(target, {}, ClientKind::Intended, Chip::Ascend3510);
  const BitSpan last = spanOf(target.wire({}), Field::Fake);
  const Fuzzer& fuzzer = fuzzerNamed("message");
  const auto setsTheFlag = [&](const FieldArgument& field) {
    const uint32_t bit = last.first + 1;
    return field.field == rawFieldOfWord(bit / 32) && (field.value.value >> (bit % 32) & 1) != 0;
  };
  bool isReached = false;
  std::vector<uint8_t> room(fuzzer.maxBytes + kInputTagBytes);
  size_t size = 0;
  for (uint64_t seed = 0; seed < 50000 && !isReached; ++seed) {
    size = mutateInput(fuzzer, room, size, seed, [](uint8_t*, size_t unchanged, size_t) { return unchanged; });
    const Scenario scenario = decodeInput(fuzzer, Bytes(room).first(size), searchSpace);
    forEachCall(scenario.program(CoreId::Aiv0), [&](const CallSyntax& call, int) {
      isReached = isReached || (call.find(Param::Id)->value == 0x777 &&
                                std::any_of(call.fields.begin(), call.fields.end(), setsTheFlag));
    });
  }
  EXPECT_TRUE(isReached);
}

}  // namespace
}  // namespace kfcheck
