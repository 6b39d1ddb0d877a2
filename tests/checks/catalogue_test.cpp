// Every check of the catalogue can fire: on a scenario that breaks a rule, or on a header with a fault put in.
#include "harness/checks/catalogue.h"

#include "harness/checks/rule_grounds.h"
#include "harness/report/catalogue_report.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::Not;

struct Fault {
  std::string check;
  /// A scenario of the corpus.
  std::string scenario;
  /// Of one header.
  std::vector<HeaderEdit> edits;
};

constexpr const char* kSimple = "calls/iterate-all";
constexpr const char* kWrapping = "features/ring-wrap";
constexpr const char* kStaged = "features/b-in-ub";
constexpr const char* kTurns = "features/ibshare-b";

std::vector<Fault> queueFaults() {
  const std::string clear = "void ClearWorkspaceImpl(";
  return {
      {"queue.slot-outside-ring", kWrapping, {inQueue("", "msgRcvPos >= MAX", "msgRcvPos > MAX")}},
      {"queue.slot-reused", kWrapping, {inQueue("", "KFC_APPLY_MSG = true", "KFC_APPLY_MSG = false")}},
      {"queue.out-of-order", kWrapping, {inQueue("", "msgRcvHead = msgRcvStart", "msgRcvHead = msgRcvStart + 1")}},
      {"queue.rollback", kTurns, {inQueue("void RollBackMsgImpl(", "MAX_MSG_COUNT -1", "MAX_MSG_COUNT - 2")}},
      {"queue.phantom", kSimple, {inQueue("", "return nullptr;", "")}},
      {"queue.corrupted",
       kWrapping,
       {inQueue("void FreeMessageImpl(", "Barrier();", "msg[1].body.singleK = 7; dcci(msg + 1, SINGLE_CACHE_LINE);")}},
      {"queue.free-not-visible", kSimple, {inQueue("void FreeMessageImpl(", "dcci(", "// dcci(")}},
      {"queue.head-word", kSimple, {inQueue("", "flag & 0x000000ff", "flag & 0x00000003")}},
      {"queue.layout", kSimple, {inQueue("", "buffer[120]", "buffer[128]")}},
      {"queue.interface", kSimple, {inQueue("", "RollBackMsgImpl", "UndoReceive")}},
      {"cache.dirty-line", kSimple, {inQueue("void FreeMessageImpl(", "__asm__", "msg->body.counterId = 1; __asm__")}},
      {"cache.lost-write",
       kWrapping,
       {inQueue("RcvMessageImpl(", "return nullptr;",
                "msg->ubAddr = 0; dcci(msg, SINGLE_CACHE_LINE); return nullptr;")}},
      {"workspace.overlap", kSimple, {inQueue("", "MAX_BLOCK_AIV_NUM = 2", "MAX_BLOCK_AIV_NUM = 1")}},
      {"workspace.misaligned", kSimple, {inQueue("", "uint8_t ubMap[", "uint64_t pad; uint8_t ubMap[")}},
      {"workspace.out-of-bounds",
       kSimple,
       {inQueue("", "ptr->ubMap[flatBlockID]", "ptr->ubMap[flatBlockID] + 200000")}},
      {"workspace.not-cleared", kSimple, {inQueue(clear, "i < block", "i + 1 < block")}},
      {"workspace.over-cleared", kSimple, {inQueue(clear, "i < block", "i <= block")}},
      {"memory.unordered-copy", kSimple, {inQueue(clear, "WaitFlag<", "// WaitFlag<")}},
      {"arith.truncation", "calls/set-self-define-data", {inQueue("", "uint64_t dataPtr", "uint32_t dataPtr")}},
  };
}

std::vector<Fault> serviceFaults() {
  const std::string iterate = "bool Iterate(";
  const std::string start = "IterateSetMessage(msg);";
  const std::string last = "if (sync || msg->body.waitIterateAll)";
  return {
      {"queue.lost", kTurns, {inService("lastMsgId = subBlockID;", "return false", "return true")}},
      {"queue.turn-order", kTurns, {inService("", "lastMsgId == subBlockID", "false")}},
      {"cache.stale-read",
       "calls/set-self-define-data",
       {inService("void SetSelfDefineData(", "DataCacheClean", "// DataCacheClean")}},
      {"staging.early-release", kStaged, {addToService(iterate, start, "kfcCommSrv->FreeUB(msg->ubAddr);")}},
      {"staging.wrong-owner", kStaged, {inService(iterate, "kfcCommSrv->FreeUB", "KfcCommServer{0}.FreeUB")}},
      {"staging.bad-mark", kStaged, {inService(iterate, "FreeUB(msg->ubAddr)", "FreeUB(msg->ubAddr - 32)")}},
      {"staging.unreleased", kStaged, {inService(iterate, "PhyPosIsUB(B_TYPE::pos)", "false")}},
      {"event.missing", "calls/iterate-all-async", {inService(iterate, last, "if (sync)")}},
      {"event.stray", "calls/iterate-all-async", {inService(iterate, last, "if (true)")}},
      {"event.early", kSimple, {inService(last, "PIPE_FIX", "PIPE_MTE2")}},
      {"liveness.livelock", kSimple, {addToService(iterate, start, "for (int i = 0; i < 2; i ^= 1) {}")}},
      {"iterate.call-order", kSimple, {addToService(last, "mul.End();", "mul.Iterate();")}},
      {"iterate.taken-over", "examples/tile-by-tile", {inService("bool GetTensorC(", "return false", "return true")}},
      {"iterate.setting-lost", "calls/set-tail", {inService("mul.SetTail(", "body.singleK", "body.singleN")}},
      {"iterate.setting-lost",
       kSimple,
       {inService("", "MatmulImpl<A_TYPE, B_TYPE, C_TYPE", "MatmulImpl<A_TYPE, B_TYPE, A_TYPE")}},
      {"iterate.setting-lost", kTurns, {inService("", "Init<A_TYPE, B_TYPE>", "Init<B_TYPE, A_TYPE>")}},
      {"iterate.tile-count", kSimple, {inService(iterate, "while (mul.Iterate", "if (mul.Iterate")}},
      {"iterate.interface", kSimple, {inService("", "GetInstID", "InstanceId")}},
      {"result.mismatch", kSimple, {inService(iterate, "cGlobal[offset], (uint8_t)(enAtomic)", "cGlobal[offset], 3")}},
      {"result.stray-write", "calls/set-org-shape", {inService(iterate, "cGlobal[offset]", "cGlobal[offset - 1]")}},
      {"memory.out-of-bounds", kSimple, {inService(iterate, "cGlobal[offset]", "cGlobal[offset + 1]")}},
      {"memory.outside-message", kSimple, {inService("", "Data(msg->body.dataPtr", "Data(msg[1].body.dataPtr")}},
      {"memory.wild-access", kSimple, {addToService(iterate, start, "tiling_ = nullptr;")}},
      {"memory.undefined", kSimple, {inService("", "this->devEvtID = instID;", "")}},
      {"memory.undefined", kSimple, {inService(iterate, "size = tiling_->singleCoreM * tiling_->singleCoreN;", "")}},
      {"memory.undefined",
       kSimple,
       {addToService("private:", "GM_ADDR workspace;", "int32_t held_;"),
        addToService(iterate, start, "if (held_ >= 0) { kfcCommSrv->FreeUB(held_); } held_ = -1;")}},
      {"memory.view-length", "calls/data-copy-to-tscm", {inService("scmTbuf.dataLen", "sizeof(DstT)", "1")}},
      {"arith.overflow", kSimple, {addToService(iterate, start, "int32_t bytes = tiling_->M * (1 << 30);")}},
      {"arith.division-by-zero", kSimple, {addToService(iterate, start, "int32_t each = 1 / tiling_->BatchNum;")}},
      {"arith.offset", "calls/iterate-n-batch", {inService("const uint64_t biasOffset", "* loopIdx", "* 0")}},
      {"crash.assertion", kSimple, {inService("", "ASSERT(instID >= 0", "ASSERT(instID > 0")}},
      {"crash.signal", kSimple, {addToService(iterate, start, "__builtin_trap();")}},
      {"crash.sanitizer", kSimple, {inService("uint16_t GetInstID(", "return instID;", "")}},
  };
}

/// What a scenario brings about on the unchanged model, besides the rule that it breaks.
std::vector<Fault> consequences() {
  return {{"queue.refused", "rules/c15-fake-without-ibshare"},
          {"staging.overlap", "quirks/q05-release-word-ambiguous"},
          {"staging.outside-ring", "quirks/q13-copy-reserves-too-little"},
          {"event.wrong-wake", "rules/c13-missing-wait"},
          {"event.overflow", "rules/c13-sixteen-outstanding"},
          {"event.left-over", "rules/c12-too-few-fetches"},
          {"liveness.deadlock", "rules/c10-sync-all-under-lock"},
          {"liveness.livelock", "rules/c14-uneven-turns"},
          {"iterate.call-order", "rules/c08-tile-not-fetched"},
          {"iterate.taken-over", "rules/c23-no-end-before-switch"},
          {"iterate.setting-lost", "quirks/q11-tails-not-merged"},
          {"iterate.quirk", "quirks/engine-summed-bias"},
          {"result.mismatch", "rules/c20-read-before-wait"},
          {"memory.out-of-bounds", "rules/c19-short-tensor"},
          {"cube.alignment", "cube/offset-in-elements"},
          {"cube.bounds", "cube/gap-past-the-end"},
          {"cube.undefined", "cube/k-beyond-the-load"},
          {"cube.unit-flag", "cube/unit-flag-never-set"}};
}

/// The vendor's service as it is.
std::vector<Fault> vendorFaults() { return {{"queue.unknown-accepted", "findings/unknown-function"}}; }

/// Each file of corpus/rules, for the rule that it expects.
std::vector<Fault> brokenRulesOfTheCorpus() {
  std::vector<Fault> faults;
  for (const auto& entry : std::filesystem::directory_iterator(sourceDir() / "corpus/rules")) {
    faults.push_back({loadScenario(entry.path()).expect, "rules/" + entry.path().stem().string()});
  }
  return faults;
}

struct CubeMistake {
  std::string check;
  std::string chip;
  std::string program;
};

std::vector<CubeMistake> cubeMistakes() {
  const std::string watch = "CheckLocalMemoryIA(CheckLocalMemoryIAParam{endAddr=64, isMteWrite=true, isEnable=true});";
  return {{"cube.range", "3510", "LoadData(a2, a1, LoadData2DParams{repeatTimes=256})"},
          {"cube.core", "2201", "DataCopy(ub, gm)"},
          {"cube.path", "3510", "LoadData(a1, a2, LoadData2DParams{repeatTimes=1})"},
          {"cube.type", "3510", "Mmad(c0, a2, b2, MmadParams{m=16, n=16, k=16})"},
          {"cube.overlap", "3510", "LoadData(a2, a1, LoadData2DParamsV2{mStep=1, kStep=2, srcStride=1, dstStride=0})"},
          {"cube.unsupported", "2201", "LoadData(a2, a1, LoadData2DParamsV2{})"},
          {"cube.watchpoint", "3510", watch + "DataCopy(ub, gm)"},
          {"cube.advisory", "3510", watch},
          {"cube.race", "3510",
           "DataCopy(a1, gm); PipeBarrier<PIPE_MTE2>(); SetFlag<HardEvent::M_MTE1>(0); WaitFlag<HardEvent::M_MTE1>(0); "
           "LoadData(a2, a1, LoadData2DParams{repeatTimes=1})"},
          {"cube.flag", "3510", "SetFlag<HardEvent::M_MTE1>(0); SetFlag<HardEvent::M_MTE1>(0)"}};
}

Scenario scenarioOf(const CubeMistake& mistake) {
  std::string text = fmt::format("chip = '{}'\ncalls.aic = '{}'\n", mistake.chip, mistake.program);
  for (const std::string name : {"gm", "ub", "a1", "a2", "b2", "c0"}) {
    if (mistake.program.find(name) != std::string::npos) {
      text += fmt::format("tensor.{} = {{ pos = '{}', type = '{}', elements = 1024 }}\n", name,
                          name == "c0" ? "CO1" : name, name == "c0" ? "int32" : "half");
    }
  }
  return parseScenario(text, "mistake.toml");
}

void expectCaught(const std::vector<Fault>& faults, std::string_view header) {
  HeaderTarget unchanged(headerAlone(vendorHeaders(), header));
  for (const Fault& fault : faults) {
    const Scenario scenario = fromCorpus(fault.scenario);
    const EditedHeaders copy(fault.edits);
    EXPECT_THAT(trialOnHeaders(headerAlone(copy.path(), header), scenario), Gives(fault.check));
    if (!fault.edits.empty()) {
      EXPECT_THAT(trialOn(unchanged, scenario), Not(Gives(fault.check)));
    }
  }
}

TEST(Checks, CatchFaultsOfTheQueueHeader) {
  REQUIRE_VENDOR_HEADERS();
  expectCaught(queueFaults(), kQueueHeaderName);
}

TEST(Checks, CatchFaultsOfTheServiceHeader) {
  REQUIRE_VENDOR_HEADERS();
  expectCaught(serviceFaults(), kServiceHeaderName);
  expectCaught(vendorFaults(), kServiceHeaderName);
}

TEST(Checks, TellAKeptOperandThatIsLostFromOneThatIsMovedTooFar) {
  REQUIRE_VENDOR_HEADERS();
  const Scenario scenario = parseScenario(R"toml(
    client = "intended"
    calls.aiv0 = """
      mm.SetWorkspace(workspace); mm.SetTensorA(a)
      repeat 2 {
        mm.SetTensorB(b); mm.IterateNBatch<false>(2, 2, 2)
        repeat 2 { mm.GetBatchTensorC(1, 1) }
      }"""
    [[matmul]]
    name = "mm"
    a = { type = "half", layout = "BSNGD" }
    b = { type = "half", layout = "BSNGD" }
    c = { type = "float", layout = "BSNGD" }
    config = { isNBatch = true }
    tiling = { M = 16, N = 16, Ka = 16, ALayoutInfoN = 4, BLayoutInfoN = 2, BatchNum = 2 })toml",
                                          "kept.toml");
  const auto trial = [&](const std::vector<HeaderEdit>& edits) {
    const EditedHeaders copy(edits);
    return trialOnHeaders(headerAlone(copy.path(), kServiceHeaderName), scenario);
  };
  EXPECT_THAT(trial({}), Gives("iterate.setting-lost"));
  EXPECT_THAT(trial({inService("void SetTensorA(__gm__ KfcMsg* msg, const", "!msg->body.setTensorA", "false")}),
              testing::AllOf(Gives("arith.offset"), Not(Gives("iterate.setting-lost"))));
}

TEST(Checks, MeasureFieldsThatOnlyOtherFilesUse) {
  REQUIRE_VENDOR_HEADERS();
  const auto faultyDeclarations = [](const std::vector<HeaderEdit>& edits) {
    const EditedHeaders copy(edits);
    HeaderTarget target(headerAlone(copy.path(), kQueueHeaderName));
    target.limits({});
    return target.faultyDeclarations();
  };
  EXPECT_THAT(faultyDeclarations({inQueue("", "uint32_t singleCo;", "uint32_t channels;")}), testing::IsEmpty());
  EXPECT_THAT(faultyDeclarations({inQueue("struct Conv3DForward", "uint64_t biasAddr", "uint32_t biasAddr")}),
              testing::ElementsAre(testing::Field(&Finding::subject, "Conv3DForwardConfigParams::biasAddr")));
}

TEST(Checks, ShowWhatFollowsFromABrokenRule) {
  for (const Fault& fault : consequences()) {
    EXPECT_THAT(trialOnModel(fromCorpus(fault.scenario), 64), Gives(fault.check)) << fault.scenario;
  }
}

TEST(Checks, CatchMistakesInCubePrograms) {
  for (const CubeMistake& mistake : cubeMistakes()) {
    EXPECT_THAT(trialOnModel(scenarioOf(mistake), 1), Gives(mistake.check));
  }
}

TEST(Checks, NameEachBrokenRuleWithItsSeverity) {
  for (const Fault& fault : brokenRulesOfTheCorpus()) {
    const Finding finding = findingOf(trialOnModel(fromCorpus(fault.scenario)), fault.check);
    ASSERT_EQ(name(finding.check), fault.check) << fault.scenario;
    const bool onlyInTheManual =
        fault.scenario == "rules/t14-nz-not-whole-fractals" || fault.scenario == "rules/t20-mdl-loads";
    EXPECT_EQ(finding.severity, onlyInTheManual ? Severity::Warning : infoOf(finding.check).severity) << fault.scenario;
    // The limits of the shipped client are in no manual, so a caller cannot be blamed for meeting them.
    const bool documented =
        !finding.quirk && (fault.check != "contract.C21" || finding.subject == "ring") && fault.check != "contract.C22";
    EXPECT_EQ(finding.blame, documented ? Blame::Caller : Blame::Implementation) << fault.scenario;
  }
}

TEST(Checks, EachErrorClauseOfARuleHasAScenarioAndEachRuleHasItsGrounds) {
  std::set<std::pair<Check, Subject>> fired;
  for (const Fault& fault : brokenRulesOfTheCorpus()) {
    for (const ReportedFinding& entry : trialOnModel(fromCorpus(fault.scenario), 1).findings) {
      const Finding& finding = entry.finding;
      if (finding.severity == Severity::Error && finding.isRule()) {
        fired.emplace(finding.check, finding.subject);
      }
    }
  }
  for (const RuleClause& clause : ruleClauses()) {
    EXPECT_TRUE(clause.subject.empty() || fired.contains({clause.check, Subject(clause.subject)}))
        << "no scenario of corpus/rules breaks " << name(clause.check) << ", " << clause.subject;
  }
  for (const auto& [check, subject] : fired) {
    EXPECT_NE(groundsOf(check), "") << name(check);
  }
}

TEST(Checks, AreInTheCatalogueUnderTheirOwnIds) {
  ASSERT_EQ(allChecks().size(), ordinal(Check::KernelMainFailed));
  for (const CheckInfo& info : allChecks()) {
    EXPECT_EQ(&infoOf(info.check), &info) << info.id;
    EXPECT_EQ(checkNamed(info.id), info.check) << info.id;
  }
  EXPECT_EQ(checkNamed("queue"), std::nullopt);
}

TEST(Checks, NoneIsLeftOut) {
  // Edits of the cube headers fire these two, in tests/cube/headers_test.cpp.
  std::set<std::string> fired{"cube.parameter", "cube.buffer"};
  // These need a client under test, which tests/release/release_test.cpp has.
  fired.insert({"queue.no-message", "queue.no-call", "queue.unwritten"});
  for (const auto& faults :
       {queueFaults(), serviceFaults(), vendorFaults(), consequences(), brokenRulesOfTheCorpus()}) {
    for (const Fault& fault : faults) {
      fired.insert(fault.check);
    }
  }
  for (const CubeMistake& mistake : cubeMistakes()) {
    fired.insert(mistake.check);
  }
  for (const CheckInfo& check : allChecks()) {
    // These need a kernel's source, and tests/kernel requires the same of them.
    if (!check.id.starts_with("kernel.")) {
      EXPECT_EQ(fired.erase(std::string(check.id)), 1) << "nothing fires " << check.id;
    }
  }
  EXPECT_THAT(fired, testing::IsEmpty());
}

TEST(Checks, TheManualListsThem) {
  EXPECT_EQ(readText(sourceDir() / "docs/checks.md"), catalogueAsMarkdown(allChecks()))
      << "run: build/kfcheck checks --markdown > docs/checks.md";
}

}  // namespace
}  // namespace kfcheck
