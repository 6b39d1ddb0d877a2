// The obligations on the model, on the vendor's headers, and on edited copies of those.
#include <gmock/gmock.h>

#include <set>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/support/input_error.h"
#include "harness/support/process.h"
#include "properties/proofs/change.h"
#include "properties/proofs/summary.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using Names = std::vector<std::string>;

constexpr const char* kQueue = "kfc_comm_gm.h";
constexpr const char* kService = "matmul_server.h";

ProofSettings settingsFor(Names names = {}, Defines defines = {}) {
  return {.defines = std::move(defines), .names = std::move(names), .jobs = processorCount()};
}

ProofOutcome proveEdits(const EditedHeaders& edited, Names names) {
  return proveChange(HeaderFiles::find(edited.path()), settingsFor(std::move(names)),
                     {.before = HeaderFiles::find(vendorHeaders())});
}

Names newSubjects(const ProofOutcome& outcome) {
  Names subjects;
  for (const Refutation& refutation : refutationsOf(outcome)) {
    if (!refutation.known) {
      subjects.push_back(refutation.finding.subject.key());
    }
  }
  return subjects;
}

/// No label has had to settle for a few turns of a loop.
void expectAllDecided(const std::vector<ObligationResult>& results) {
  EXPECT_THAT(describeUndecided(results), IsEmpty());
  for (const ObligationResult& result : results) {
    EXPECT_FALSE(result.onlyShortLoops) << result.name;
  }
}

TEST(Obligations, AreAllProvedOnTheModel) {
  const std::vector<ObligationResult> results = proveTarget({}, settingsFor());
  expectAllDecided(results);
  EXPECT_THAT(newSubjects({results, {}}), IsEmpty());
  EXPECT_EQ(byObligation(results).size(), 32);
}

TEST(Obligations, HaveNamesThatAreChecked) {
  EXPECT_THROW(proveTarget({}, settingsFor({"rings"})), InputError);
  EXPECT_THROW(proveTarget({}, settingsFor({"ring.send"})), InputError);
}

TEST(Obligations, AreUndecidedWhenTheTimeRunsOut) {
  ProofSettings settings = settingsFor({"message.layout"});
  // An audit takes no result from the cache, where another test may have left this one.
  settings.audit = proof::Audit::Yes;
  settings.deadline = ProofSettings::Clock::now();
  EXPECT_THAT(describeUndecided(proveTarget({}, settings)), ElementsAre(HasSubstr("the time ran out")));
}

TEST(VendorProofs, RefuteWhatTheManualLists) {
  REQUIRE_VENDOR_HEADERS();
  const std::vector<ObligationResult> results = proveTarget(HeaderFiles::find(vendorHeaders()), settingsFor());
  expectAllDecided(results);
  std::set<std::string> places;
  for (const Refutation& refutation : refutationsOf({results, {}})) {
    places.insert(refutation.obligation + ":" + std::to_string(refutation.finding.code.line));
    if (refutation.obligation == "nbatch.part-of-b") {
      EXPECT_EQ(parseScenario(refutation.scenario, "counterexample").objects.size(), 1);
    }
  }
  EXPECT_THAT(places,
              ElementsAre("events.shared-fake:570", "iterate.outputs:592", "l1.lengths:763", "nbatch.offsets:505",
                          "nbatch.offsets:510", "nbatch.offsets:519", "nbatch.offsets:525", "nbatch.part-of-b:507",
                          "nbatch.part-of-b:512", "nbatch.part-of-b:525"));
}

TEST(VendorProofs, DependOnTheRingSize) {
  REQUIRE_VENDOR_HEADERS();
  const auto refutedWith = [](const char* slots, const char* obligation,
                              const std::filesystem::path& headers = vendorHeaders()) {
    const Defines defines{{"MAX_MSG_COUNT", slots}, {"__MIX_CORE_AIC_RATION__", "2"}};
    return refutationsOf({proveTarget(HeaderFiles::find(headers), settingsFor({obligation}, defines)), {}});
  };
  EXPECT_THAT(refutedWith("254", "ring.rollback"), IsEmpty());
  EXPECT_TRUE(refutedWith("256", "ring.rollback").at(0).finding.isError());
  EXPECT_FALSE(refutedWith("12", "workspace.clearing").at(0).finding.isError())
      << "the header asks for a multiple of 8";

  const EditedHeaders repaired({
      {kQueue, "AllocMessageImpl", "uint8_t", "uint16_t"},
      {kQueue, "RcvMessageImpl", "uint8_t", "uint16_t"},
      {kQueue, "RollBackMsgImpl", "uint8_t", "uint16_t"},
      {kQueue, "", "PipeBarrier<PIPE_ALL>",
       "copy_ubuf_to_gm_align_v2(msgStartAddr, ubMsg, 0, size % 2048 / 128, 128, 0, 128, 0); PipeBarrier<PIPE_ALL>"},
  });
  EXPECT_THAT(refutedWith("256", "ring", repaired.path()), IsEmpty());
  EXPECT_THAT(refutedWith("12", "workspace.clearing", repaired.path()), IsEmpty());
}

TEST(VendorProofs, AllHoldOnARepairedCopy) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders repaired({
      {kService, "// fake msg", "kfcCommSrv->subBlockID", "mul.GetSubBlockIdx()"},
      {kService, "size = MM_CFG.singleCoreMN", "tiling_->singleCoreM", "(uint64_t)tiling_->singleCoreM"},
      {kService, "scmTbuf.dataLen", "sizeof(DstT)", "sizeof(T)"},
      {kService, "bool IterateNBatch", "tiling_->singleCoreM", "(uint64_t)tiling_->singleCoreM"},
      {kService, "bool IterateNBatch", "tiling_->ALayoutInfoD", "(uint64_t)tiling_->ALayoutInfoD"},
      {kService, "bool IterateNBatch", "tiling_->BLayoutInfoD", "(uint64_t)tiling_->BLayoutInfoD"},
      {kService, "", "int32_t batchOffsetBias = ", "uint64_t batchOffsetBias = (uint64_t)"},
      {kService, "", "int32_t batchOffsetC", "uint64_t batchOffsetC"},
      {kService, "", "    __aicore__ inline bool IterateNBatch", R"(
    template <class TYPE> uint64_t Origin(uint64_t loop, uint64_t step, uint64_t s, uint64_t perB, uint64_t d, uint64_t size) {
        if constexpr (TYPE::layout != LayoutMode::BSNGD) return loop * step;
        const uint64_t first = loop * (step / (s * d * size));
        return (first / perB * perB * s + first % perB) * d * size;
    }
    __aicore__ inline bool IterateNBatch)"},
      {kService, "", "batchAOffset * loopIdx",
       "Origin<A_TYPE>(loopIdx, batchAOffset, tiling_->ALayoutInfoS, (uint64_t)tiling_->ALayoutInfoN * "
       "tiling_->ALayoutInfoG, "
       "tiling_->ALayoutInfoD, 1)"},
      {kService, "", "batchBOffset * loopIdx",
       "Origin<B_TYPE>(loopIdx, batchBOffset, tiling_->BLayoutInfoS, (uint64_t)tiling_->BLayoutInfoN * "
       "tiling_->BLayoutInfoG, "
       "tiling_->BLayoutInfoD, 1)"},
      {kService, "bool IterateNBatch", "cAddr + offset",
       "cAddr + Origin<C_TYPE>(loopIdx, batchOffsetC, tiling_->CLayoutInfoS1, (uint64_t)tiling_->CLayoutInfoN * "
       "tiling_->CLayoutInfoG, tiling_->CLayoutInfoS2, sizeof(DstT))"},
  });
  const ProofOutcome outcome = proveChange(
      HeaderFiles::find(repaired.path()),
      settingsFor({"events.shared-fake", "iterate.outputs", "l1.lengths", "nbatch.offsets", "nbatch.part-of-b"}),
      {.before = HeaderFiles::find(vendorHeaders()), .findRepairs = true});
  expectAllDecided(outcome.results);
  EXPECT_THAT(refutationsOf(outcome), IsEmpty());
  EXPECT_EQ(repairsOf(outcome).size(), 14);
}

// Each edit breaks a label of its own, so one copy serves for all.
TEST(EditedProofs, RefuteHarmfulEditsOfTheQueue) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({
      {kQueue, "KfcMsgGetInstID", "0x000000ff", "0x00000003"},
      {kQueue, "msgSendPos++", ">= MAX_MSG_COUNT", ">= 64"},
      {kQueue, "RollBackMsgImpl", "MAX_MSG_COUNT -1", "MAX_MSG_COUNT - 2"},
      {kQueue, "MIX_NUM == 1", "ubOffset11 = AlignTo32(sizeof(MsgUBAvailable))", "ubOffset11 = 0"},
      {kQueue, "GetUBMapAddr", "MAX_BLOCK_AIV_NUM + i", "MAX_BLOCK_AIV_NUM"},
      {kQueue, "", "MAX_AIC_NUM = 36", "MAX_AIC_NUM = 37"},
  });
  EXPECT_THAT(
      newSubjects(proveEdits(edited, {"message", "ring.allocate", "ring.rollback", "workspace"})),
      IsSupersetOf({"message.head-word: the instance id survives packing", "ring.allocate: every slot lies in the ring",
                    "ring.rollback: receive after rollback returns the same slot",
                    "workspace.clearing: the core's release word is cleared",
                    "workspace.disjoint: different regions are disjoint"}));
}

TEST(EditedProofs, RefuteHarmfulEditsBesideKnownRefutations) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({
      {kService, "bool IterateNBatch", "uint64_t offset = 0", "uint32_t offset = 0"},
      {kService, "", "uint64_t batchAOffset", "uint32_t batchAOffset"},
      {kService, "", "sizeof(typename BIAS_TYPE::T)", "sizeof(DstT)"},
      {kService, "uint64_t offsetSize", "offset += offsetSize", "offset = uint32_t(offset + offsetSize)"},
      {kService, "auto enPartialSum", "uint32_t cntIterator", "uint8_t cntIterator"},
      {kService, "void SetSelfDefineData", "+ sizeof(int64_t)", "+ 1"},
      {kService, "struct MatmulMsg", "uint32_t orgKa", "uint16_t orgKa"},
      {kService, "void SetTensorA", "i < sizeof(SrcT)", "i <= sizeof(SrcT)"},
  });
  const ProofOutcome outcome =
      proveEdits(edited, {"nbatch.offsets-in-range", "iterate.outputs", "events.long-runs", "fields"});
  EXPECT_THAT(newSubjects(outcome),
              IsSupersetOf({"nbatch.offsets-in-range: A has its layout's offset",
                            "nbatch.offsets-in-range: bias has its layout's offset",
                            "nbatch.offsets-in-range: C has its layout's offset",
                            "iterate.outputs: each tile has its exact offset",
                            "events.long-runs: no event comes between window and end",
                            "fields.scalar: every access stays inside its object",
                            "fields.shared-shape: the engine gets each value whole, and from a fresh line",
                            "fields.iterate: the engine gets each value whole, and from a fresh line"}));
  EXPECT_THAT(newSubjects(outcome), testing::Not(Contains("iterate.outputs: no signed arithmetic overflows")));
  EXPECT_THAT(newSubjects(outcome), testing::Not(Contains("nbatch.offsets-in-range: B has its layout's offset")));
}

TEST(EditedProofs, PassHarmlessEdits) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({
      {kQueue, "", "MMFUN_INIT = 0x0301", "MMFUN_INIT = 0x0321"},
      {kQueue, "", "MAX_AIV_NUM = 72", "MAX_AIV_NUM = 80"},
      {kQueue, "", "MAX_AIC_NUM = 36", "MAX_AIC_NUM = 40"},
      {kQueue, "", "INC_PROCESS_CHECK = 14", "INC_PROCESS_CHECK = 10"},
      {kQueue, "", "uint32_t singleM;\n    uint32_t singleN;", "uint32_t singleN;\n    uint32_t singleM;"},
      {kQueue, "", "uint32_t batchA;", "uint32_t batchLoop;"},
      {kQueue, "matrixStrideC", "uint32_t batchLoop;", "uint32_t batchA;"},
      {kQueue, "msgSendPos++", "if (msgSendPos >= MAX_MSG_COUNT)", "if (msgSendPos % MAX_MSG_COUNT == 0)"},
      {kQueue, "msgSendPos++", "msgSendPos = 0;", ""},
      {kQueue, "RollBackMsgImpl", "msgRcvPos = MAX_MSG_COUNT;", "msgRcvPos = MAX_MSG_COUNT - 1;"},
      {kQueue, "", "for (size_t i = 0; i < block; i++)", "for (size_t left = block; left != 0; --left)"},
      {kService, "", "for (uint32_t loopIdx = 0U; loopIdx < msg->body.batchLoop; loopIdx++) {",
       "for (uint32_t left = msg->body.batchLoop; left-- != 0;) { const uint32_t loopIdx = cntIterator;"},
      {kService, "", "offset += batchOffsetC", "offset = (uint64_t)(loopIdx + 1) * batchOffsetC"},
      {kService, "", "while (mul.Iterate(enPartialSum)) {", "for (;;) { if (!mul.Iterate(enPartialSum)) break;"},
      {kService, "offset += offsetSize", "this->devEvtID * 2 + mul.GetSubBlockIdx()",
       "this->devEvtID << 1 | mul.GetSubBlockIdx()"},
  });
  const ProofOutcome outcome = proveEdits(edited, {});
  expectAllDecided(outcome.results);
  EXPECT_THAT(newSubjects(outcome), IsEmpty());
}

TEST(EditedProofs, ReportAMissingFunctionAsAFinding) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({{kQueue, "", "KfcMsgGetFunID", "FunctionOf"}});
  const std::vector<Refutation> refutations = refutationsOf(proveEdits(edited, {"message"}));
  ASSERT_EQ(refutations.size(), 1);
  EXPECT_EQ(refutations[0].finding.check, Check::QueueInterface);
  EXPECT_THAT(refutations[0].finding.message, HasSubstr("KfcMsgGetFunID"));
}

}  // namespace
}  // namespace kfcheck
