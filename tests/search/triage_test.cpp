// New and known findings on real headers, and minimising.
#include "harness/triage/triage.h"

#include <gmock/gmock.h>

#include "harness/foreign/headers/header_target.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/triage/shrink.h"
#include "harness/triage/source_change.h"
#include "properties/generate/long_history.h"
#include "tests/support/header_edits.h"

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
    if (before) {
      triage.setChangedLines(SourceChange(*before, target).lines());
    }
    for (const Scenario& scenario : scenarios) {
      triage.examine(scenario);
      if (before) {
        triage.examineBefore(scenario);
        triage.lookForRepairs(scenario);
      }
    }
    failsFast = triage.hasFailure();
    triage.conclude(report);
    baseline = triage.asBaseline();
  }

  [[nodiscard]] std::vector<std::string> subjects(Status status) const {
    std::vector<std::string> found;
    for (const ReportedFinding& entry : report.findings) {
      if (entry.status == status) {
        found.push_back(entry.finding.subject.key().substr(entry.finding.subject.key().rfind(", ") + 2));
      }
    }
    return found;
  }

  /// The first new finding of a check, or an empty one.
  [[nodiscard]] ReportedFinding fresh(std::string_view check) const {
    const auto found = std::find_if(report.findings.begin(), report.findings.end(), [&](const ReportedFinding& entry) {
      return entry.status == Status::New && name(entry.finding.check) == check;
    });
    return found != report.findings.end() ? *found : ReportedFinding();
  }

  bool failsFast = false;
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
  EXPECT_THAT(repaired.report.comparison->repaired[0].subject.key(), testing::EndsWith("int8 to half"));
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

/// The first core sets an org shape on a shared object, and the second relies on the tiling's.
Scenario leakingOrgShape() {
  return parseScenario(R"(client = 'intended'
seed = 1
schedule = { seed = 1 }
matmul = [{ name = 'mm', a = 'half', b = 'half', c = 'float', config = { enableInit = false }, tiling = { M = 16, N = 48, Ka = 16, singleCoreN = 32 } }]
calls.aiv0 = 'mm.SetOrgShape(16, 32, 16); mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c); SyncAll()'
calls.aiv1 = 'SyncAll(); mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(d)')",
                       "leak.toml");
}

HeaderEdit defaultOrgShape(const std::string& kc) {
  return inService(
      "void IterateSetMessage(", "msgAux.msg1.orgKc);",
      "msgAux.msg1.orgKc); } else { mul.SetOrgShape(tiling_->M, tiling_->N, tiling_->Ka, tiling_->Kb, " + kc + ");");
}

TEST(Triage, ARepairOfSomeCasesIsListedWithOneOfThem) {
  REQUIRE_VENDOR_HEADERS();
  Scenario mirrored = leakingOrgShape();
  std::swap(mirrored.programs[0], mirrored.programs[1]);
  mirrored.file = "mirrored.toml";
  const EditedHeaders secondCoreOnly(
      {inService("void IterateSetMessage(", "msgAux.msg1.orgKc);",
                 "msgAux.msg1.orgKc); } else if (mul.GetSubBlockIdx() == 1) { mul.SetOrgShape(tiling_->M, tiling_->N, "
                 "tiling_->Ka, tiling_->Kb, tiling_->N);")});
  const Verdicts half(secondCoreOnly.path(), vendorHeaders(), {}, {mirrored, leakingOrgShape()});
  EXPECT_THAT(half.subjects(Status::Known), ElementsAre("shared"));
  ASSERT_EQ(half.report.comparison->repaired.size(), 1U);
  EXPECT_THAT(half.report.comparison->repaired[0].subject.key(), testing::EndsWith("shared, at least in leak.toml"));
}

TEST(Triage, AWrongRepairIsNewAndARightOneIsARepair) {
  REQUIRE_VENDOR_HEADERS();
  const Verdicts right(EditedHeaders({defaultOrgShape("tiling_->N")}).path(), vendorHeaders(), {}, {leakingOrgShape()});
  EXPECT_THAT(right.report.findings, IsEmpty());
  EXPECT_EQ(right.report.comparison->repaired.size(), 1U);

  const Verdicts wrong(EditedHeaders({defaultOrgShape("tiling_->M")}).path(), vendorHeaders(), {}, {leakingOrgShape()});
  EXPECT_TRUE(wrong.failsFast);
  EXPECT_TRUE(wrong.fresh("iterate.setting-lost").onChangedLine);
  EXPECT_EQ(wrong.fresh("iterate.setting-lost").before, "this case passed.");
  const Finding lost = wrong.fresh("iterate.setting-lost").finding;
  EXPECT_THAT(lost.advice, testing::HasSubstr("executes " + lost.code.file + ":" + std::to_string(lost.code.line)));
}

TEST(Triage, ARepairThatLetsACaseGoOnToAKnownFaultPasses) {
  REQUIRE_VENDOR_HEADERS();
  const Scenario scenario = parseScenario(R"(client = 'intended'
seed = 1
schedule = { seed = 1 }
[[matmul]]
name = 'mm'
a = { type = 'half', layout = 'NORMAL' }
b = { type = 'half', layout = 'NORMAL' }
c = { type = 'float', layout = 'NORMAL' }
config = { enableInit = false, isNBatch = true }
tiling = { M = 16, N = 16, Ka = 16, BatchNum = 1, ALayoutInfoB = 1, ALayoutInfoS = 16, ALayoutInfoN = 1, ALayoutInfoG = 1, ALayoutInfoD = 16, BLayoutInfoB = 1, BLayoutInfoS = 16, BLayoutInfoN = 1, BLayoutInfoG = 1, BLayoutInfoD = 16, CLayoutInfoB = 1, CLayoutInfoS1 = 16, CLayoutInfoN = 1, CLayoutInfoG = 1, CLayoutInfoS2 = 16 }
[calls]
aiv0 = 'mm.SetOrgShape(32, 16, 16); mm.SetWorkspace(c); mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateNBatch(1, 1, 1); SyncAll()'
aiv1 = 'SyncAll(); mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateBatch(d, 1, 1)')",
                                          "batch.toml");
  const EditedHeaders edited({addToService("const uint64_t batchASize", "if (msg->body.isFirstIter)",
                                           "if constexpr (!MM_CFG.enableInit) { const auto& s = msgAux.msg0; "
                                           "mul.SetOrgShape(s.orgM, s.orgN, s.orgKa, s.orgKb, s.orgKc); }")});
  const Verdicts repaired(edited.path(), vendorHeaders(), {}, {scenario});
  EXPECT_THAT(repaired.subjects(Status::Known), ElementsAre("shared"));
  EXPECT_EQ(repaired.report.verdict(), Verdict::Pass);
}

TEST(Triage, ACrashBehindAKnownFaultIsNew) {
  REQUIRE_VENDOR_HEADERS();
  const Verdicts known(vendorHeaders(), {}, {}, {leakingOrgShape()});
  EXPECT_EQ(known.report.findings.size(), 1U);
  EXPECT_EQ(known.fresh("iterate.setting-lost").explanation.otherCores.size(), 1U);

  const EditedHeaders edited({addToService("offset += offsetSize;", "mul.End();",
                                           "if constexpr (!MM_CFG.enableInit) { if (mul.GetSubBlockIdx() == 1 && "
                                           "msgAux.msg0.setOrgShape) { size /= msgAux.msg1.setOrgShape; } }")});
  for (const bool byBaseline : {true, false}) {
    const Verdicts changed(edited.path(), byBaseline ? "" : vendorHeaders(),
                           byBaseline ? std::optional(known.baseline) : std::nullopt, {leakingOrgShape()});
    EXPECT_THAT(changed.subjects(Status::Known), ElementsAre("shared"));
    EXPECT_EQ(changed.fresh("arith.division-by-zero").finding.code.line, edited.line());
    EXPECT_TRUE(changed.failsFast);
  }
}

TEST(Triage, AReturnBehindAKnownAssertionFailsFastAndLeadsItsReplay) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited(
      {addToService("bool Iterate(", "uint32_t cntIterator",
                    "if (funID == KFC_Enum::MMFUN_ITERATE_ALL && !msg->body.cAddr) { return true; }")});
  Scenario scenario = fromCorpus("findings/tscm-offset-zero");
  scenario.seed = 1;
  scenario.schedule = Schedule();
  Verdicts changed(edited.path(), vendorHeaders(), {}, {scenario});
  EXPECT_TRUE(changed.failsFast);
  const Trial replay =
      runTrial(changed.runner, loadScenario(changed.fresh("event.missing").reproducer), {.schedules = 1});
  EXPECT_TRUE(replay.found("crash.assertion"));
  EXPECT_EQ(replay.findings.at(0).finding.check, Check::EventMissing);
}

TEST(Triage, TheReproducerOfANewHangPassesOnTheOldCode) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inService("Init(msg);", "return true;", "return false;")});
  const Scenario scenario = parseScenario(R"(client = 'intended'
seed = 1
schedule = { seed = 1 }
matmul = [{ name = 'mm', a = 'half', b = 'half', c = 'float', tiling = { M = 16, N = 16, Ka = 16 } }]
calls.aiv0 = 'mm.Init(); mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c); mm.Init(); SyncAll()'
calls.aiv1 = 'repeat 3 { mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(d) }; SyncAll()')",
                                          "lock.toml");
  HeaderTarget old(HeaderFiles::find(vendorHeaders()));
  for (const std::filesystem::path& against : {vendorHeaders(), std::filesystem::path()}) {
    const Verdicts changed(edited.path(), against, {}, {scenario});
    const std::string reproducer = changed.fresh("liveness.deadlock").reproducer;
    ASSERT_NE(reproducer, "");
    EXPECT_THAT(trialOn(old, loadScenario(reproducer), 4), Gives("pass")) << readText(reproducer);
  }
}

TEST(Triage, RawMessagesShowHangsAndCacheFaultsOnChangedLines) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({addToService("bool Process(", "ASSERT(\"illegal",
                                           "if ((int)funID == 0x330) { instID += 0 * msg->body.batchLoop; }\nwhile "
                                           "((int)funID == 0x331) { devEvtID++; }\n")});
  const auto raw = [](const std::string& calls) { return pinnedKernel("a = 'half'\nb = 'half'\nc = 'float'", calls); };
  const Verdicts changed(edited.path(), vendorHeaders(), {}, {raw("repeat 20 { PostRaw(0x330, 0) }\n")});
  EXPECT_EQ(changed.fresh("cache.stale-read").finding.code.line, edited.line());
  EXPECT_TRUE(changed.fresh("cache.stale-read").finding.isError());

  HeaderTarget target(HeaderFiles::find(edited.path()));
  Runner runner(target);
  Triage triage(runner, {});
  triage.examine(raw("PostRaw(0x331, 0)\n"));
  EXPECT_THAT(triage.lastNews(), ElementsAre(testing::HasSubstr("liveness.livelock|Process|loop warning")));
}

TEST(Triage, ADroppedGuardForCallersOutsideTheRulesIsAWarning) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders guarded({inQueue("void ClearWorkspaceImpl(", "uint32_t ubOffset11",
                                       "if (GetBlockIdxImpl() >= MAX_AIV_NUM) { return; } uint32_t ubOffset11")});
  HeaderTarget with(headerAlone(guarded.path(), kQueueHeaderName));
  HeaderTarget without(headerAlone(vendorHeaders(), kQueueHeaderName));
  Scenario scenario = pinnedKernel("a = 'half'\nb = 'half'\nc = 'float'", "");
  scenario.launch.block = without.limits(Build::of(scenario)).maxBlocks;
  const auto reportOf = [&](Target& now, Target& before) {
    const TempDir out;
    Runner runner(now);
    Triage triage(
        runner, {.before = &before, .out = out.path(), .replayCommand = [](const std::string& file) { return file; }});
    triage.examineOutsideRules(scenario);
    Report report;
    triage.conclude(report);
    return report;
  };
  EXPECT_THAT(reportOf(with, with).findings, IsEmpty());
  const Report dropped = reportOf(without, with);
  ASSERT_EQ(dropped.findings.size(), 1U);
  EXPECT_THAT(dropped.findings[0].finding.message, testing::HasSubstr("a caller who breaks contract.C4"));
  EXPECT_EQ(dropped.verdict(), Verdict::Pass);
}

TEST(Triage, ALongHistoryShowsACounterThatWraps) {
  REQUIRE_VENDOR_HEADERS();
  ModelTarget model;
  const Scenario history = generateLongHistories(1, SearchSpace(model, {}, ClientKind::Intended)).at(1);
  const EditedHeaders edited(
      {addToService("private:", "GM_ADDR workspace;", "uint8_t served = 0;"),
       addToService("bool Iterate(", "IterateSetMessage(msg);", "if (++served == 0) { return true; }")});
  HeaderTarget target(headerAlone(edited.path(), kServiceHeaderName));
  EXPECT_THAT(trialOn(target, history, 1), Gives("iterate.tile-count"));
}

TEST(Baseline, HoldsACauseAtEitherOfItsLinesAndUnderEachMessage) {
  const auto lost = [](const char* subject, const std::string& function) {
    return Finding{.check = Check::IterateSettingLost, .subject = subject, .code = {.function = function}};
  };
  Baseline baseline;
  baseline.add(lost("the org shape, ALL, shared", "Iterate"));
  EXPECT_TRUE(baseline.contains(lost("the org shape, ALL, shared", "SetMessage")));
  EXPECT_TRUE(baseline.contains(lost("the org shape, TILES, shared", "Iterate")));
  EXPECT_FALSE(baseline.contains(lost("the org shape, ALL", "Iterate")));
  EXPECT_FALSE(baseline.contains(lost("the org shape, LOOPS, shared", "Loops")));
  EXPECT_FALSE(baseline.contains(lost("the tail, ALL, shared", "Iterate")));
}

TEST(Baseline, HoldsALayoutForEachOperand) {
  const auto offset = [](const char* subject, const std::string& function) {
    return Finding{.check = Check::ArithOffset, .subject = subject, .code = {.function = function}};
  };
  Baseline baseline;
  baseline.add(offset("A, BSNGD", "SetA"));
  EXPECT_TRUE(baseline.contains(offset("C, BSNGD", "Loops")));
  EXPECT_FALSE(baseline.contains(offset("A, SBNGD", "SetA")));
  EXPECT_FALSE(baseline.contains(offset("C, BSNGD, padded", "Loops")));
}

TEST(Triage, AFailedPropertyFailsBesideANewWarning) {
  ModelTarget model;
  Runner runner(model);
  Triage triage(runner, {});
  triage.add({.check = Check::MemoryViewLength, .subject = "A", .severity = Severity::Warning}, false);
  EXPECT_FALSE(triage.hasFailure());
  triage.add({Check::QueueLost, "the ring is a queue"}, false);
  Report report;
  triage.conclude(report);
  EXPECT_EQ(report.verdict(), Verdict::Fail);
}

TEST(Baseline, RefusesAReportAndEndlessNesting) {
  const TempDir folder;
  const auto errorOf = [&](const std::string& text) {
    return inputErrorOf([&] { Baseline::load(folder.write("bad.json", text)); });
  };
  EXPECT_THAT(errorOf(R"({"version": 1, "verdict": "pass", "findings": []})"), testing::HasSubstr("--write-baseline"));
  EXPECT_THAT(errorOf(R"({"version": 1, "findings": )" + std::string(300'000, '[') + std::string(300'000, ']') + "}"),
              testing::HasSubstr("nested too deeply"));
}

TEST(Baseline, ReadsFormatOneAndRefusesWhatItCannotRead) {
  const TempDir folder;
  const Baseline baseline = Baseline::load(folder.write(
      "1.json", R"({"version": 1, "findings": [{"check": "queue.lost", "function": "F", "subject": "s"}]})"));
  EXPECT_TRUE(baseline.contains({.check = Check::QueueLost, .subject = "s", .code = {"any.h", 7, "F"}}));
  EXPECT_FALSE(baseline.contains({.check = Check::QueueLost, .subject = "s", .code = {"any.h", 7, "G"}}));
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
      shrink(runner, pinnedKernel("a = 'half'\nb = 'half'\nc = 'float'", calls), {hangs, 100 * kEffortOfASecond});
  EXPECT_LE(smallest.programs[0].size() + smallest.programs[1].size(), 4U) << printScenario(smallest);
  EXPECT_THAT(smallest.defines, IsEmpty());
  EXPECT_EQ(smallest.objects[0].tiling[&Tiling::N], 16);
  EXPECT_TRUE(runTrial(runner, parseScenario(printScenario(smallest), "small.toml")).found("liveness.deadlock"));
}

}  // namespace
}  // namespace kfcheck
