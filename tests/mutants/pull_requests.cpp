#include "tests/mutants/pull_requests.h"

#include <stdexcept>

#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

/// A change to the text that a pull request adds.
struct Slip {
  std::string name;
  std::string from;
  std::string to;
};

struct PullRequest {
  NamedEdit right;
  std::vector<Slip> slips;
};

const std::string kRefreshSecondLine = "dcci((__gm__ int64_t*)msg + 8, SINGLE_CACHE_LINE, CACHELINE_OUT);";
const std::string kSetMessage = "void IterateSetMessage(__gm__ KfcMsg* msg)";
const std::string kSetMessageOfLoop = "const uint64_t batchASize";

HeaderEdit newMembers(const std::string& text) { return addToService("private:", "GM_ADDR workspace;", text); }

std::vector<PullRequest> stagingAndEventRepairs() {
  return {
      {{"move the quantisation's refresh to where it is read",
        {addToService("IsSameType<DstT, uint8_t>", "DataCacheCleanAndInvalid", "if (false)"),
         addToService("void SetQuantVector(", "int quantMode", kRefreshSecondLine)}},
       {{"refresh the first line", "+ 8,", "+ 1,"}, {"only for half inputs", "dcci(", "if (sizeof(SrcT) == 2) dcci("}}},
      {{"release the block of Init",
        {addToService("void Init(", "mul.Init(this->tiling_", "kfcCommSrv->FreeUB(msg->ubAddr);"),
         addToService("void Init(", "constexpr uint32_t tCubeTilingSize", "/*first*/")}},
       {{"before the copy", "/*first*/", "kfcCommSrv->FreeUB(msg->ubAddr);"},
        {"past its end", "(msg->ubAddr)", "(msg->ubAddr + 64)"},
        {"to the first core", "kfcCommSrv->FreeUB", "(kfcCommSrv - kfcCommSrv->subBlockID)->FreeUB"}}},
      {{"release the block of a fake message",
        {addToService("// fake msg", "uint16_t eventID",
                      "if (msg->ubAddr >= 0) { kfcCommSrv->FreeUB(msg->ubAddr); }")}},
       {{"without a mark", "msg->ubAddr >= 0", "true"},
        {"and leave", "msg->ubAddr); }", "msg->ubAddr); return true; }"}}},
      {{"answer a fake message on its sender's id",
        {inService("// fake msg", "+ kfcCommSrv->subBlockID", "+ mul.GetSubBlockIdx()")}},
       {{"always the second core's", "mul.GetSubBlockIdx()", "(MM_CFG.enableInit ? kfcCommSrv->subBlockID : 1)"},
        {"with the id doubled", "+ mul", "+ 2 * mul"}}},
      {{"follow the served core's endpoint",
        {addToService("void SetSubBlockIdx(", "mul.", "kfcCommSrv = kfcCommSrv - kfcCommSrv->subBlockID + idx;")}},
       {{"never back to the first", "kfcCommSrv =", "if (idx != 0) kfcCommSrv ="},
        {"one message late", "+ idx", "+ mul.GetSubBlockIdx()"}}},
      {{"hold the inputs of a synchronous run until End",
        {newMembers("int32_t held_ = -1;"),
         addToService("bool Iterate(", "return false;", "held_ = msg->ubAddr > 0 ? msg->ubAddr : held_;"),
         addToService("bool GetTensorC(", "kfcCommSrv->FreeUB", "if (held_ >= 0) { held_ = msg->ubAddr; } else"),
         addToService("MMFUN_END", "mul.End();", "if (held_ >= 0) { kfcCommSrv->FreeUB(held_); } held_ = -1;")}},
       {{"and never forget the mark", "} held_ = -1;", "}"},
        {"with the mark unset at first", "int32_t held_ = -1;", "int32_t held_;"},
        {"in 16 bits", "int32_t held_", "int16_t held_"}}},
  };
}

std::vector<PullRequest> settingRepairs() {
  return {
      {{"give a core with no org shape the tiling's",
        {inService(kSetMessage, "msgAux.msg1.orgKc);",
                   "msgAux.msg1.orgKc); } else { "
                   "mul.SetOrgShape(tiling_->M, tiling_->N, tiling_->Ka, tiling_->Kb, tiling_->N);")}},
       {{"with M for Kc", "tiling_->N);", "tiling_->M);"},
        {"with Ka for Kb", "tiling_->Kb", "tiling_->Ka"},
        {"with the block's N", "tiling_->M, tiling_->N", "tiling_->M, tiling_->singleCoreN"}}},
      {{"pass the user's pointer to IterateNBatch",
        {addToService(kSetMessageOfLoop, "SetBatchNum(msg);", "mul.SetSelfDefineData(msg->body.dataPtr);")}},
       {{"cut to 32 bits", "(msg->body.dataPtr", "((uint32_t)msg->body.dataPtr"},
        {"moved on with A", "dataPtr)", "dataPtr + offsetA)"}}},
      {{"restore the org shape in IterateNBatch",
        {addToService(
            kSetMessageOfLoop, "if (msg->body.isFirstIter)",
            "if constexpr (!MM_CFG.enableInit) { const auto& s = mul.GetSubBlockIdx() ? msgAux.msg1 : msgAux.msg0;"
            "if (s.setOrgShape) { mul.SetOrgShape(s.orgM, s.orgN, s.orgKa, s.orgKb, s.orgKc); } }")}},
       {{"from the other core", "? msgAux.msg1 : msgAux.msg0", "? msgAux.msg0 : msgAux.msg1"},
        {"without Kc", ", s.orgKc)", ", 0)"},
        {"also if none was set", "s.setOrgShape", "true"}}},
      {{"read the scalar of IterateNBatch from its field",
        {inService("", "&(msg->body.aAddr) + offset", "&(msg->body.aAddr)")}},
       {{"from that of B", "aAddr", "bAddr"}}},
      {{"let IterateBatch write to TSCM",
        {addToService("bool IterateBatch(", "mul.IterateBatch(",
                      "const auto& b = msg->body; if constexpr (PhyPosIsL1(C_TYPE::pos)) { mul.IterateBatch("
                      "GetTscmTensor<DstT>(b.cAddr, size), b.enPartialSum, b.enAtomic, b.enSequentialWrite, "
                      "b.matrixStrideA, b.matrixStrideB, b.matrixStrideC); } else")}},
       {{"at an offset in elements", "(b.cAddr,", "(b.cAddr * sizeof(DstT),"},
        {"with a stride mixed up", "b.matrixStrideB", "b.matrixStrideA"},
        {"whenever A is there", "C_TYPE::pos", "A_TYPE::pos"}}},
      {{"allow offset 0 of TSCM",
        {inService("if (funID == KFC_Enum::MMFUN_ITERATE_ALL) {\n                ASSERT", "msg->body.cAddr != 0",
                   "PhyPosIsL1(C_TYPE::pos) || msg->body.cAddr != 0")}},
       {{"with && for ||", "||", "&&"}}},
      {{"give a view in L1 the length of its own type", {inService("scmTbuf.dataLen", "sizeof(DstT)", "sizeof(T)")}},
       {{"and scale its address too", "sizeof(T)", "sizeof(T); addr *= sizeof(T)"}}},
      {{"reserve the ibShare cache in the first Init",
        {newMembers("bool hasCache_;"), addToService("void InitKfc(", "this->instID", "hasCache_ = tiling != nullptr;"),
         addToService("void Init(", "mul.Init(this->tiling_",
                      "if constexpr (IsIBShare<A_TYPE, B_TYPE>()) { if (!hasCache_ && kfcCommSrv->subBlockID == 0) {"
                      "gCache.template Init<A_TYPE, B_TYPE>(tiling_, tpipe); hasCache_ = true; } }")}},
       {{"on both cores", " && kfcCommSrv->subBlockID == 0", ""},
        {"with the flag unset", "hasCache_ = tiling != nullptr;", ""}}},
  };
}

std::vector<PullRequest> loopAndQueueRepairs() {
  const auto interleaved = [](const std::string& role, const std::string& variable) {
    const std::string axis = "tiling_->" + role + "LayoutInfo";
    return inService("bool IterateNBatch(", variable + " = batch" + role + "Offset * loopIdx",
                     variable + " = (" + role +
                         "_TYPE::layout == LayoutMode::BSNGD ? Head(uint64_t{loopIdx} * msg->body.batch" + role + ", " +
                         axis + "S, uint64_t(" + axis + "N) * " + axis + "G) * " + axis + "D : batch" + role +
                         "Offset * loopIdx)");
  };
  return {
      {{"find the heads of BSNGD inputs",
        {newMembers("static uint64_t Head(uint64_t f, uint64_t s, uint64_t n) { return f / n * n * s + f % n; }"),
         interleaved("A", "aOffset"), interleaved("B", "bOffset")}},
       {{"without the rows of a b", "* n * s", "* n"}, {"with the S of A for B", "BLayoutInfoS,", "ALayoutInfoS,"}}},
      {{"space the loops by padded rows of ND_ALIGN",
        {addToService(
            "int32_t batchOffsetC", "if constexpr",
            "if constexpr (C_TYPE::format == CubeFormat::ND_ALIGN) { constexpr uint32_t n = 32 / sizeof(DstT);"
            "batchOffsetC = batchOffsetC / batchCOffset * ((batchCOffset + n - 1) / n * n); }")}},
       {{"always by one more block", "+ n - 1", "+ n"}, {"in blocks of 16", "32 / sizeof(DstT)", "16"}}},
      {{"walk an A that IterateNBatch was not sent",
        {newMembers("bool transA_ = false;"),
         addToService("void SetTensorA(__gm__ KfcMsg* msg)", "const uint64_t size", "transA_ = msg->body.isTransA;"),
         inService("void SetTensorA(__gm__ KfcMsg* msg, const", "if (!msg->body.setTensorA) {",
                   "if (msg->body.setTensorA) { transA_ = msg->body.isTransA; } "
                   "if (A_TYPE::format == CubeFormat::SCALAR && !msg->body.setTensorA) {"),
         inService("(msg->body.aAddr + offset, size)", "msg->body.isTransA", "transA_"),
         inService("(msg->body.aAddr + offset), size)", "msg->body.isTransA", "transA_")}},
       {{"and forget its transposition", "if (msg->body.setTensorA) {", "{"}}},
      {{"refuse a batch of no loops",
        {addToService("bool IterateNBatch(", "const uint64_t size", "if (msg->body.batchLoop == 0) { return true; }")}},
       {{"or of one", "== 0", "<= 1"}, {"or of 256", "msg->body.batchLoop ==", "(uint8_t)msg->body.batchLoop =="}}},
      {{"assert on unknown ids",
        {inService("", "ASSERT(\"illegal",
                   "ASSERT(funID >= KFC_Enum::MMFUN_END && funID <= KFC_Enum::CONVFUNC_END && \"")}},
       {{"and on End", ">= KFC_Enum::MMFUN_END", "> KFC_Enum::MMFUN_END"}}},
      {{"clear the rest of a small ring",
        {inQueue("void ClearWorkspaceImpl(", "PipeBarrier",
                 "if (size % 2048 != 0) { copy_ubuf_to_gm_align_v2(msgStartAddr, ubMsg, 0, (size % 2048 + 127) / 128, "
                 "128, 0, "
                 "128, 0); } PipeBarrier")}},
       {{"and a slot more", "size % 2048 != 0) { copy_ubuf_to_gm_align_v2(msgStartAddr, ubMsg, 0, (size % 2048 + 127)",
         "true) { copy_ubuf_to_gm_align_v2(msgStartAddr, ubMsg, 0, (size % 2048 + 128)"}}},
      {{"roll the position back to the last slot",
        {inQueue("void RollBackMsgImpl(", "= MAX_MSG_COUNT;", "= MAX_MSG_COUNT - 1;")}},
       {{"to the one before it", "- 1", "- 2"}}},
  };
}

std::vector<PullRequest> additionsAndShortcuts() {
  const std::string window = "constexpr uint64_t kEventWindow = 14;\n";
  return {
      {{"add a message with a field in the second line",
        {inQueue("", "CONVFUNC_END,", "CONVFUNC_END, MMFUN_SET_COUNTER,"), newMembers("uint32_t counter_ = 0;"),
         addToService("bool Process(", "if (funID == KFC_Enum::MMFUN_SET_HF32)",
                      "if (funID == KFC_Enum::MMFUN_SET_COUNTER) {\n" + kRefreshSecondLine +
                          "\ncounter_ = msg->body.batchLoop;\nreturn true; }\n")}},
       {{"and no refresh", kRefreshSecondLine, ""},
        {"and the id of End", "MMFUN_SET_COUNTER,", "MMFUN_SET_COUNTER = MMFUN_END,"}}},
      {{"add a flag that skips the bias",
        {inQueue("", "uint32_t iterateFakeMsg : 1;", "uint32_t iterateFakeMsg : 1; uint32_t skipBias : 1;"),
         inService("void SetBias(__gm__ KfcMsg* msg)", "if (msg->body.setTensorBias)",
                   "if (msg->body.setTensorBias && !msg->body.skipBias)")}},
       {{"the wrong way round", "!msg->body.skipBias", "msg->body.skipBias"},
        {"and outgrow the slot", "uint32_t skipBias : 1;", "uint64_t skipBias;"}}},
      {{"move the event window to a file of its own",
        {inQueue("", "namespace AscendC {", "#include \"kfc_limits.h\"\nnamespace AscendC {"),
         inQueue("", "INC_PROCESS_CHECK = 14", "INC_PROCESS_CHECK = kEventWindow")},
        {{"kfc_limits.h", "#pragma once\n#include <cstdint>\n" + window}}},
       {{"and widen it past the counter", "= 14", "= 20"}}},
      {{"skip a tail that is set already",
        {newMembers("uint32_t m_ = 0, n_ = 0, k_ = 0;"),
         addToService("void Init(", "mul.Init(this->tiling_", "m_ = 0;"),
         inService(
             "void SetTail(", "if (msg->body.setTail) {",
             "const auto& b = msg->body; if (b.setTail && (!MM_CFG.enableInit || b.singleM != m_ || b.singleN != n_ || "
             "b.singleK != k_)) { m_ = b.singleM; n_ = b.singleN; k_ = b.singleK;")}},
       {{"without a look at K", " || b.singleK != k_", ""},
        {"without a look at N", "b.singleN != n_ || ", ""},
        {"also after Init", "m_ = 0; mul", "mul"}}},
      {{"skip a user's pointer that is set already",
        {newMembers("uint64_t data_ = 0; bool hasData_ = false;"),
         addToService(
             "void SetSelfDefineData(", "mul.SetSelfDefineData",
             "if (hasData_ && data_ == msg->body.dataPtr) { return; } hasData_ = true; data_ = msg->body.dataPtr;")}},
       {{"whatever its value", " && data_ == msg->body.dataPtr", ""}}},
      {{"count the requests",
        {newMembers("uint32_t served_ = 0;"),
         addToService("bool Iterate(", "IterateSetMessage(msg);", "if (++served_ == 0) { return true; }")}},
       {{"in 8 bits", "uint32_t served_", "uint8_t served_"}, {"up to 4096", "++served_ == 0", "++served_ == 4096"}}},
      {{"name the test for staged operands",
        {newMembers("static constexpr bool kStages = PhyPosIsUB(A_TYPE::pos) || PhyPosIsUB(B_TYPE::pos) || "
                    "PhyPosIsUB(BIAS_TYPE::pos) || PhyPosIsUB(C_TYPE::pos);"),
         inService("bool IterateBatch(", "if (unlikely(msg->ubAddr >= 0))", "if (kStages && msg->ubAddr >= 0)")}},
       {{"without the bias", "PhyPosIsUB(BIAS_TYPE::pos) || ", ""}, {"without B", "PhyPosIsUB(B_TYPE::pos) || ", ""}}},
  };
}

/// Each is met only in a case that has met a known fault by then.
std::vector<NamedEdit> faultsBehindKnownOnes() {
  const std::string crash = "*(volatile int*)nullptr = 1;";
  const auto when = [](const std::string& condition, const std::string& code) {
    return "if (" + condition + ") { " + code + " }";
  };
  return {
      {"return at offset 0 of TSCM",
       {addToService("ASSERT(msg->body.cAddr != 0); // The output address must be configured.\n                if",
                     "if constexpr (MM_CFG.baseMN", when("msg->body.cAddr == 0", "return true;"))}},
      {"crash after a fake message of a shared object",
       {addToService("// fake msg", "return true;", when("!MM_CFG.enableInit && mul.GetSubBlockIdx() == 1", crash))}},
      {"crash after a release to the wrong core",
       {addToService("offset += offsetSize;", "uint16_t eventID",
                     when("PhyPosIsUB(C_TYPE::pos) && kfcCommSrv->subBlockID != mul.GetSubBlockIdx()", crash))}},
      {"drop the last event after a scalar read outside the message",
       {addToService("offset += batchOffsetC;", "// Now release UB",
                     when("A_TYPE::format == CubeFormat::SCALAR && cntIterator > 1", "return true;"))}},
      {"answer twice after the offsets of BSNGD",
       {addToService("offset += batchOffsetC;", "// Now release UB",
                     when("A_TYPE::layout == LayoutMode::BSNGD && cntIterator > 1 && msg->body.batchA < "
                          "tiling_->ALayoutInfoN * tiling_->ALayoutInfoG",
                          "NotifyEvent<PIPE_FIX>(devEvtID * 2 + mul.GetSubBlockIdx());"))}},
      {"crash after padded rows",
       {addToService(
           "offset += batchOffsetC;", "// Now release UB",
           when("C_TYPE::format == CubeFormat::ND_ALIGN && cntIterator > 1 && batchCOffset % 8 != 0", crash))}},
      {"lose the tail with a kept operand",
       {inService(kSetMessageOfLoop, "SetTail(msg);",
                  when("msg->body.setTensorA || offsetA == 0", "SetTail(msg);") + " else { mul.SetTail(1, 1, 1); }")}},
      {"divide by zero in an Init with no ibShare cache",
       {newMembers("uint32_t caches_ = 0;"), addToService("void InitKfc(", "gCache.template", "caches_ = 1;"),
        addToService("bool Iterate(", "mul.End();",
                     when("IsIBShare<A_TYPE, B_TYPE>() && kfcCommSrv->subBlockID == 0", "caches_ /= caches_;"))}},
      {"keep the lock after Init", {inService("Init(msg);", "return true;", "return false;")}},
  };
}

std::vector<PullRequest> allPullRequests() {
  std::vector<PullRequest> all;
  for (const auto& part :
       {stagingAndEventRepairs(), settingRepairs(), loopAndQueueRepairs(), additionsAndShortcuts()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

NamedEdit withSlip(NamedEdit request, const Slip& slip) {
  request.name += ", " + slip.name;
  std::vector<std::string*> texts;
  for (auto& [file, text] : request.newFiles) {
    texts.push_back(&text);
  }
  for (HeaderEdit& edit : request.edits) {
    texts.push_back(&edit.to);
  }
  for (std::string* text : texts) {
    if (const size_t at = text->find(slip.from); at != std::string::npos) {
      text->replace(at, slip.from.size(), slip.to);
      return request;
    }
  }
  throw std::logic_error("nothing to change for: " + request.name);
}

}  // namespace

std::vector<NamedEdit> harmlessPullRequests() {
  std::vector<NamedEdit> all;
  for (const PullRequest& request : allPullRequests()) {
    all.push_back(request.right);
  }
  return all;
}

std::vector<NamedEdit> faultyPullRequests() {
  std::vector<NamedEdit> all = faultsBehindKnownOnes();
  for (const PullRequest& request : allPullRequests()) {
    for (const Slip& slip : request.slips) {
      all.push_back(withSlip(request.right, slip));
    }
  }
  return all;
}

}  // namespace kfcheck
