// New and known findings, minimising, and campaigns.
#include "harness/triage/triage.h"

#include <gmock/gmock.h>

#include "fuzz/campaign/campaign.h"
#include "harness/foreign/headers/header_target.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/triage/changed_lines.h"
#include "harness/triage/shrink.h"
#include "harness/triage/trial.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Scenario pinnedKernel(const std::string& types, const std::string& calls) {
  return parseScenario(
      "client = 'intended'\nseed = 1\nschedule = { seed = 1 }\ndefines = { MAX_MSG_COUNT = 8 }\n[[matmul]]\nname = "
      "'mm'\n" +
          types + "\ntiling = { M = 40, N = 48, Ka = 32 }\n[calls]\nboth = '''\n" + calls + "'''\n",
      "kernel.toml");
}

/// A second lap of the ring that reads the quantisation from a message's second line.
Scenario quantisedLaps(const std::string& from, const std::string& to) {
  return pinnedKernel(
      "a = '" + from + "'\nb = '" + from + "'\nc = '" + to + "'",
      "repeat 20 {\nmm.SetTensorA(a)\nmm.SetTensorB(b)\nmm.SetQuantScalar(0x400040000000)\nmm.IterateAll(c)\n}\n");
}

/// What a triage makes of a few scenarios.
struct Verdicts {
  Verdicts(const std::filesystem::path& headers, const std::filesystem::path& against, std::optional<Baseline> accepted,
           const std::vector<Scenario>& scenarios)
      : target(HeaderFiles::find(headers)), runner(target) {
    std::optional<HeaderTarget> before;
    if (!against.empty()) {
      before.emplace(HeaderFiles::find(against));
    }
    Triage triage(runner, {before ? &*before : nullptr, std::move(accepted), false, out.path(), 1,
                           [](const std::string& file) { return file; }});
    for (const Scenario& scenario : scenarios) {
      triage.examine(scenario);
      before ? void(triage.examineBefore(scenario)) : void();
    }
    triage.conclude(report);
    baseline = triage.asBaseline();
  }

  [[nodiscard]] std::vector<std::string> subjects(Status status) const {
    std::vector<std::string> found;
    for (const ReportedFinding& entry : report.findings) {
      if (entry.status == status) {
        found.push_back(entry.finding.subject.substr(entry.finding.subject.rfind(", ") + 2));
      }
    }
    return found;
  }

  TempDir out;
  HeaderTarget target;
  Runner runner;
  Report report;
  Baseline baseline;
};

const HeaderEdit kNoRefreshForHalf{"matmul_server.h", "bool Iterate(", "IsSameType<DstT, half>::value", "false"};

TEST(Triage, AKnownFaultNeitherFailsNorHidesANewOneAtTheSameLine) {
  REQUIRE_VENDOR_HEADERS();
  const std::vector scenarios{quantisedLaps("half", "uint8"), quantisedLaps("int8", "half")};
  const Verdicts same(vendorHeaders(), vendorHeaders(), {}, scenarios);
  EXPECT_THAT(same.subjects(Status::Known), ElementsAre("half to uint8"));
  EXPECT_EQ(same.report.verdict(), Verdict::Pass);

  const EditedHeaders edited({kNoRefreshForHalf});
  Verdicts changed(edited.path(), vendorHeaders(), {}, scenarios);
  EXPECT_THAT(changed.subjects(Status::Known), ElementsAre("half to uint8"));
  EXPECT_THAT(changed.subjects(Status::New), ElementsAre("int8 to half"));
  for (const ReportedFinding& entry : changed.report.findings) {
    EXPECT_TRUE(runTrial(changed.runner, loadScenario(entry.reproducer), {.schedules = 1}).found("cache.stale-read"));
  }

  const Verdicts repaired(vendorHeaders(), edited.path(), {}, scenarios);
  EXPECT_THAT(repaired.subjects(Status::New), IsEmpty());
  ASSERT_EQ(repaired.report.comparison->repaired.size(), 1U);
  EXPECT_THAT(repaired.report.comparison->repaired[0].subject, testing::EndsWith("int8 to half"));
}

TEST(Triage, ABaselineSurvivesMovedLines) {
  REQUIRE_VENDOR_HEADERS();
  const std::vector scenarios{quantisedLaps("half", "uint8"), quantisedLaps("int8", "half")};
  const TempDir folder;
  Verdicts(vendorHeaders(), {}, {}, scenarios).baseline.save(folder.path() / "known.json");

  const EditedHeaders edited(
      {{"matmul_server.h", "", "namespace matmul {", "\n\n\nnamespace matmul {"}, kNoRefreshForHalf});
  const Verdicts moved(edited.path(), {}, Baseline::load(folder.path() / "known.json"), scenarios);
  EXPECT_THAT(moved.subjects(Status::Known), ElementsAre("half to uint8"));
  EXPECT_THAT(moved.subjects(Status::New), ElementsAre("int8 to half"));
}

TEST(Baseline, ReadsFormatOneAndRefusesWhatItCannotRead) {
  const TempDir folder;
  const Baseline baseline = Baseline::load(folder.write(
      "1.json", R"({"version": 1, "findings": [{"check": "queue.lost", "function": "F", "subject": "s"}]})"));
  EXPECT_TRUE(baseline.contains({.check = "queue.lost", .subject = "s", .code = {"any.h", 7, "F"}}));
  EXPECT_FALSE(baseline.contains({.check = "queue.lost", .subject = "s", .code = {"any.h", 7, "G"}}));
  for (const char* text :
       {R"({"version": 2, "findings": []})", R"({"version": 1})", R"({"version": 1, "findings": [3]})", "{\n"}) {
    EXPECT_THROW(Baseline::load(folder.write("bad.json", text)), InputError) << text;
  }
}

TEST(Minimiser, DigsAHangOutOfFourHundredCalls) {
  std::string calls;
  for (int run = 0; run < 100; ++run) {
    calls += "mm.SetTensorA(a[" + std::to_string(run) + "])\nmm.SetTensorB(b)\n";
    calls += run == 70 ? "mm.IterateAll<false>(c)\nmm.WaitIterateAll()\n" : "mm.IterateAll(c)\nmm.End()\n";
  }
  ModelTarget model;
  Runner runner(model);
  const auto hangs = [](const Case& /*prepared*/, const Outcome& outcome) {
    return outcome.ending == Ending::Standstill;
  };
  Scenario smallest =
      shrink(runner, pinnedKernel("a = 'half'\nb = 'half'\nc = 'float'", calls), {hangs, std::chrono::minutes(5)});
  EXPECT_LE(smallest.programs[0].size() + smallest.programs[1].size(), 4U) << printScenario(smallest);
  EXPECT_THAT(smallest.defines, IsEmpty());
  EXPECT_EQ(smallest.objects[0].tiling[&Tiling::N], 16);
  EXPECT_TRUE(runTrial(runner, parseScenario(printScenario(smallest), "small.toml")).found("liveness.deadlock"));
}

TEST(ChangedLines, AreThoseThatAShortestEditAdds) {
  EXPECT_THAT(changedLines("a\nb\n}\nc\n}\n", "a\n  b\n}\nnew\n}\nC\n}\n"),
              testing::AnyOf(ElementsAre(4, 5, 6), ElementsAre(4, 6, 7), ElementsAre(3, 4, 6)));
  EXPECT_THAT(changedLines("a\nb\nc\n", "a\n\nc\n"), IsEmpty());
  EXPECT_THAT(changedLines("", "a\nb"), ElementsAre(1, 2));
}

TEST(Campaign, KeepsItsCorpusAndFindsNothingOnTheModel) {
  ModelTarget model;
  Runner runner(model);
  const Terrain terrain(model, {}, ClientKind::Intended);
  const TempDir folder;
  const std::array fuzzers{&fuzzerNamed("queue")};
  const std::filesystem::path inherited = folder.write("corpus/queue/old", taggedInput(*fuzzers[0], {}));
  Triage triage(runner, {.out = folder.path()});
  Report report;
  const CorpusFolder corpus(folder.path() / "corpus");
  Campaign campaign(triage, terrain, report, {.jobs = 2});
  while (report.reach.cases < 200 && report.undecided.empty()) {
    campaign.fuzz(fuzzers, std::chrono::milliseconds(500), corpus);
  }
  campaign.merge(fuzzers, corpus);
  EXPECT_THAT(report.undecided, IsEmpty());
  EXPECT_EQ(triage.count(Status::New), 0U);
  EXPECT_GT(corpus.count(*fuzzers[0]), 3U);
  EXPECT_TRUE(std::filesystem::exists(inherited));
}

TEST(Campaign, FailsFastOnAFaultThatOnlyGeneratedCasesShow) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{"kfc_comm_gm.h", "struct MatmulOrgShape", "uint32_t orgKb;", "uint16_t orgKb;"}});
  HeaderTarget target(HeaderFiles::find({}, edited.path() / "kfc_comm_gm.h"));
  Runner runner(target);
  const Terrain terrain(target, {}, ClientKind::Intended);
  Triage triage(runner, {.out = edited.path() / "out", .replayCommand = [](const std::string& file) { return file; }});
  Report report;
  Campaign(triage, terrain, report, {.jobs = 2, .failFast = true}).generate(std::chrono::minutes(5));
  triage.conclude(report);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].finding.check, "arith.truncation");
  EXPECT_TRUE(runTrial(runner, loadScenario(report.findings[0].reproducer)).found("arith.truncation"));
}

}  // namespace
}  // namespace kfcheck
