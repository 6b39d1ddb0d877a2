// Each fault of docs/findings.md shows on the vendor's headers, and goes away with the repair that it suggests.
#include "corpus/corpus.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::Not;

struct Repair {
  /// Under corpus/findings.
  std::vector<std::string> scenarios;
  std::vector<HeaderEdit> edits;
};

constexpr const char* kPlainSetMessage = "void IterateSetMessage(__gm__ KfcMsg* msg)";
constexpr const char* kLoopSetMessage = "const uint64_t batchASize";

HeaderEdit addMember(const std::string& declaration) {
  return addToService("private:", "uint16_t instID;", declaration);
}

std::vector<Repair> stagingRepairs() {
  return {
      {{"init-never-released"},
       {addToService("void Init(", "mul.Init(this->tiling_", "kfcCommSrv->FreeUB(msg->ubAddr);")}},
      {{"sync-inputs-never-released", "sync-inputs-released-early"},
       {addMember("int32_t heldMark = -1;"),
        addToService("bool Iterate(", "return false;", "if (msg->ubAddr > 0) { heldMark = msg->ubAddr; }"),
        addToService("bool GetTensorC(", "kfcCommSrv->FreeUB", "if (heldMark >= 0) { heldMark = msg->ubAddr; } else"),
        addToService("MMFUN_END", "mul.End();",
                     "if (heldMark >= 0) { kfcCommSrv->FreeUB(heldMark); heldMark = -1; }")}},
      {{"fake-message-never-released"},
       {addToService("// fake msg", "NotifyEvent", "if (msg->ubAddr > 0) { kfcCommSrv->FreeUB(msg->ubAddr); }")}},
      {{"shared-release-to-core-0", "shared-fake-event-to-core-0"},
       {addToService("void SetSubBlockIdx(", "mul.", "kfcCommSrv += idx - kfcCommSrv->subBlockID;")}},
  };
}

std::vector<Repair> loopRepairs() {
  const auto byLayout = [](const std::string& role, const std::string& variable) {
    return inService("bool IterateNBatch(", fmt::format("{} = batch{}Offset * loopIdx", variable, role),
                     fmt::format("{1} = ({0}_TYPE::layout != LayoutMode::BSNGD ? batch{0}Offset * loopIdx : "
                                 "Bsngd(loopIdx * msg->body.batch{0}, tiling_->{0}LayoutInfoS, "
                                 "tiling_->{0}LayoutInfoN * tiling_->{0}LayoutInfoG) * tiling_->{0}LayoutInfoD)",
                                 role, variable));
  };
  const auto useKept = [](const std::string& role) {
    const std::string function = fmt::format("void SetTensor{}(__gm__ KfcMsg* msg, const", role);
    const HeaderEdit transposition = inService(function, "msg->body.isTrans" + role, "trans" + role);
    return std::vector{inService(function, "!msg->body.setTensor" + role, "false"), transposition, transposition};
  };
  Repair kept{{"n-batch-kept-operand"},
              {addMember("bool transA = false, transB = false, biasOn = false; void Keep(__gm__ KfcMsg* msg) {"
                         "if (msg->body.setTensorA) { transA = msg->body.isTransA; }"
                         "if (msg->body.setTensorB) { transB = msg->body.isTransB; }"
                         "biasOn = msg->body.setTensorBias || (biasOn && !msg->body.setClearBias); }"),
               addToService("bool IterateBatch(", "IterateSetMessage(msg);", "Keep(msg);"),
               addToService("bool IterateNBatch(", "uint64_t offset = 0;", "Keep(msg);"),
               addToService("bool IterateNBatch(", "// Now release UB",
                            "IterateSetMessage(msg, singleBatchASize, singleBatchBSize);"),
               inService("void SetBias(__gm__ KfcMsg* msg, const", "msg->body.setTensorBias", "biasOn")}};
  for (const char* role : {"A", "B"}) {
    const std::vector<HeaderEdit> edits = useKept(role);
    kept.edits.insert(kept.edits.end(), edits.begin(), edits.end());
  }
  return {
      kept,
      {{"n-batch-self-define-data"}, {addToService(kLoopSetMessage, "SetBatchNum(msg);", "SetSelfDefineData(msg);")}},
      {{"n-batch-shared-org-shape"},
       {addToService(
           kLoopSetMessage, "if (msg->body.isFirstIter)",
           "if constexpr (!MM_CFG.enableInit) {"
           "const MatmulMsg& own = mul.GetSubBlockIdx() == 0 ? msgAux.msg0 : msgAux.msg1;"
           "if (own.setOrgShape) { mul.SetOrgShape(own.orgM, own.orgN, own.orgKa, own.orgKb, own.orgKc); } }")}},
      {{"n-batch-bsngd-offset"},
       {addMember("static uint64_t Bsngd(uint64_t f, uint64_t s, uint64_t ng) { return f / ng * ng * s + f % ng; }"),
        byLayout("A", "aOffset"), byLayout("B", "bOffset"),
        addToService("bool IterateNBatch(", "offset += batchOffsetC;",
                     "if constexpr (C_TYPE::layout == LayoutMode::BSNGD) { offset = sizeof(DstT) * batchCOffset * "
                     "Bsngd(cntIterator * batchOffsetBias / batchCOffset, tiling_->CLayoutInfoS1, "
                     "tiling_->CLayoutInfoN * tiling_->CLayoutInfoG); } else")}},
      {{"n-batch-padded-offset"},
       {addToService("int32_t batchOffsetC", "if constexpr",
                     "constexpr bool ownRows = C_TYPE::layout == LayoutMode::NORMAL || "
                     "C_TYPE::layout == LayoutMode::BNGS1S2;"
                     "constexpr uint32_t unit = C_TYPE::format == CubeFormat::NZ ? 16 : (C_TYPE::format == "
                     "CubeFormat::ND_ALIGN || (ownRows && C_TYPE::pos != TPosition::GM) ? 32 / sizeof(DstT) : 1);"
                     "batchOffsetC = batchOffsetC / batchCOffset * ConstCeil(batchCOffset, unit) * unit;")}},
      {{"n-batch-scalar"}, {inService("", "&(msg->body.aAddr) + offset", "&(msg->body.aAddr)")}},
  };
}

std::vector<Repair> otherRepairs() {
  const HeaderEdit allowOffsetZero =
      inService("bool Iterate(", "ASSERT(msg->body.cAddr != 0)", "ASSERT(PhyPosIsL1(C_TYPE::pos) || msg->body.cAddr)");
  return {
      {{"stale-quantisation"},
       {addToService("void SetQuantVector(", "int quantMode",
                     "dcci(reinterpret_cast<__gm__ int64_t*>(msg) + 8, SINGLE_CACHE_LINE, CACHELINE_OUT);")}},
      {{"shared-org-shape-leaks"},
       {addToService(kPlainSetMessage, "if (mul.GetSubBlockIdx() == 0",
                     "mul.SetOrgShape(tiling_->M, tiling_->N, tiling_->Ka, tiling_->Kb, tiling_->N);")}},
      {{"batch-to-tscm"},
       {addToService("bool IterateBatch(", "mul.IterateBatch(",
                     "if constexpr (PhyPosIsL1(C_TYPE::pos)) { mul.IterateBatch(GetTscmTensor<DstT>(msg->body.cAddr, "
                     "size), msg->body.enPartialSum, msg->body.enAtomic, msg->body.enSequentialWrite, "
                     "msg->body.matrixStrideA, msg->body.matrixStrideB, msg->body.matrixStrideC); } else")}},
      {{"tscm-view-length"}, {inService("scmTbuf.dataLen", "sizeof(DstT)", "sizeof(T)")}},
      {{"tscm-offset-zero"}, {allowOffsetZero, allowOffsetZero}},
      {{"ibshare-without-tiling"},
       {addToService("void InitKfc(", "this->instID", "tiling_ = nullptr;"),
        addToService("void Init(", "tiling_ = &tmpTiling_;", "const bool first = tiling_ == nullptr;"),
        addToService("void Init(", "mul.Init(this->tiling_",
                     "if constexpr (IsIBShare<A_TYPE, B_TYPE>()) { if (first && kfcCommSrv->subBlockID == 0) {"
                     "gCache.template Init<A_TYPE, B_TYPE>(tiling_, tpipe); } }")}},
      {{"n-batch-of-no-loops"},
       {addToService("bool IterateNBatch(", "const uint64_t size", "if (msg->body.batchLoop == 0) { return true; }")}},
      {{"unknown-function"},
       {inService("", "ASSERT(\"illegal",
                  "ASSERT(funID >= KFC_Enum::MMFUN_END && funID <= KFC_Enum::CONVFUNC_END && \"")}},
  };
}

std::vector<Repair> allRepairs() {
  std::vector<Repair> all;
  for (const std::vector<Repair>& part : {stagingRepairs(), loopRepairs(), otherRepairs()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

HeaderFiles fullyRepairedService() {
  std::vector<HeaderEdit> edits;
  for (const Repair& repair : allRepairs()) {
    edits.insert(edits.end(), repair.edits.begin(), repair.edits.end());
  }
  return headerAlone(EditedHeaders(edits).path(), kServiceHeaderName);
}

void expectRepaired(Target& repaired, const Scenario& scenario) {
  const Trial trial = trialOn(repaired, scenario);
  EXPECT_THAT(trial, Gives("pass")) << scenario.file;
  EXPECT_THAT(trial, Not(Gives(scenario.expectOnHeaders))) << scenario.file;
}

TEST(Repairs, EachRemovesItsFinding) {
  REQUIRE_VENDOR_HEADERS();
  for (const Repair& repair : allRepairs()) {
    const EditedHeaders copy(repair.edits);
    HeaderTarget repaired(headerAlone(copy.path(), kServiceHeaderName));
    for (const std::string& name : repair.scenarios) {
      expectRepaired(repaired, fromCorpus("findings/" + name));
    }
  }
}

TEST(Repairs, TogetherTheyBreakNothing) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget repaired(fullyRepairedService());
  std::vector<Scenario> scenarios = corpusScenarios();
  std::erase_if(scenarios, [&](const Scenario& scenario) {
    return scenario.expect != "pass" || scenario.cube || scenario.launch.ratio < scenario.launch.mixNum ||
           repaired.objectionTo(Target::Need::of(scenario));
  });
  prepareAll(repaired, scenarios);
  for (const Scenario& scenario : scenarios) {
    if (scenario.file.ends_with("sync-inputs-overwritten.toml")) {
      // One release word cannot free the results and keep the inputs, so the service alone can only stop the damage.
      const Trial trial = trialOn(repaired, scenario);
      EXPECT_THAT(trial, Gives("liveness.deadlock"));
      EXPECT_THAT(trial, Not(Gives("staging.overlap")));
    } else if (scenario.expectOnHeaders.empty()) {
      EXPECT_THAT(trialOn(repaired, scenario), Gives("pass")) << scenario.file;
    } else {
      expectRepaired(repaired, scenario);
    }
  }
}

/// The other types and formats that docs/findings.md names as triggers.
std::vector<Scenario> relatedTriggers() {
  using enum ElementType;
  std::vector<Scenario> scenarios;
  for (const auto& [input, output] : {std::pair(Bfloat16, Uint8), std::pair(Int4, Half), std::pair(Int8, Bfloat16)}) {
    Scenario& scenario = scenarios.emplace_back(fromCorpus("findings/stale-quantisation"));
    scenario.launch.chip = input == Int4 ? Chip::Ascend2201 : Chip::Ascend3510;
    Signature& types = scenario.objects.front().signature;
    types.a.element = types.b.element = input;
    types.c.element = output;
    types.bias.element = types.accumulator();
  }
  Scenario& aligned = scenarios.emplace_back(fromCorpus("findings/n-batch-padded-offset"));
  aligned.objects.front().signature.c.position = Position::Gm;
  aligned.objects.front().signature.c.format = Format::NdAlign;
  return scenarios;
}

TEST(Repairs, TheyCoverTheRelatedTriggers) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget unchanged(headerAlone(vendorHeaders(), kServiceHeaderName));
  HeaderTarget repaired(fullyRepairedService());
  const std::vector<Scenario> scenarios = relatedTriggers();
  prepareAll(unchanged, scenarios);
  prepareAll(repaired, scenarios);
  for (const Scenario& scenario : scenarios) {
    EXPECT_THAT(trialOn(unchanged, scenario), Gives(scenario.expectOnHeaders));
    expectRepaired(repaired, scenario);
  }
}

void expectRingRepair(const std::string& slots, const char* check, const std::vector<HeaderEdit>& edits) {
  const Scenario scenario = parseScenario(fmt::format(R"(
    defines.MAX_MSG_COUNT = {}
    matmul = [{{ name = "mm", a = "half", b = {{ type = "half", ibShare = true }}, c = "float", tiling = {{ M = 1, N = 1, Ka = 1 }} }}]
    calls.both = "repeat 600 {{ mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll<false>(c) }}")",
                                                      slots),
                                          "ring.toml");
  EXPECT_THAT(trialOnModel(scenario, 2), Gives("pass"));
  EXPECT_THAT(trialOnHeaders(headerAlone(vendorHeaders(), kQueueHeaderName), scenario), Gives(check));
  EXPECT_THAT(trialOnHeaders(headerAlone(EditedHeaders(edits).path(), kQueueHeaderName), scenario), Gives("pass"));
}

HeaderEdit clearTheRemainder() {
  return inQueue("void ClearWorkspaceImpl(", "PipeBarrier",
                 "copy_ubuf_to_gm_align_v2(msgStartAddr, ubMsg, 0, size % 2048 / 128, 128, 0, 128, 0); PipeBarrier");
}

TEST(Repairs, ARingThatIsNoMultipleOfEightSlots) {
  REQUIRE_VENDOR_HEADERS();
  expectRingRepair("4", "workspace.not-cleared", {clearTheRemainder()});
}

TEST(Repairs, ARollbackInARingOf255Slots) {
  REQUIRE_VENDOR_HEADERS();
  expectRingRepair("255", "queue.slot-outside-ring",
                   {clearTheRemainder(), inQueue("void RollBackMsgImpl(", "= MAX_MSG_COUNT", "= MAX_MSG_COUNT - 1")});
}

TEST(Repairs, ARingOf256Slots) {
  REQUIRE_VENDOR_HEADERS();
  const HeaderEdit widen = inQueue("", "uint8_t &msg", "uint16_t &msg");
  expectRingRepair("256", "queue.slot-outside-ring", {widen, widen, widen});
}

}  // namespace
}  // namespace kfcheck
