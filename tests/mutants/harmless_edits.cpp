#include "tests/mutants/harmless_edits.h"

#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

constexpr const char* kRefresh =
    "dcci((__gm__ int64_t*)msg + 8, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT);";

std::vector<NamedEdit> refactoredQueues() {
  return {
      {"move every line, and add assertions",
       {inQueue("", "namespace AscendC {", "\n#include <algorithm>\n// A note.\nnamespace AscendC {"),
        inQueue("", "struct MsgUBAvailable", "static_assert(sizeof(KfcMsg) == 128); struct MsgUBAvailable"),
        inService("", "namespace matmul {", "\n\n\nnamespace matmul {"),
        addToService("bool IterateNBatch", "uint64_t offset = 0;", "ASSERT(msg->body.batchLoop > 0);")}},
      {"other wrap tests",
       {inQueue("AllocMessageImpl", "msgSendPos >= MAX_MSG_COUNT", "msgSendPos == MAX_MSG_COUNT"),
        inQueue("RcvMessageImpl", "msgRcvPos++;", "msgRcvPos = (msgRcvPos + 1) % MAX_MSG_COUNT;"),
        inQueue("RcvMessageImpl", "if (msgRcvPos >= MAX_MSG_COUNT)", "if (msgRcvPos == 0)"),
        inQueue("RcvMessageImpl", "msgRcvHead++;", "msgRcvHead = msgRcvStart + msgRcvPos;"),
        inQueue("RollBackMsgImpl", "msgRcvPos = MAX_MSG_COUNT;", "msgRcvPos = MAX_MSG_COUNT - 1;")}},
      {"count the turns of the spin",
       {inQueue("AllocMessageImpl", "while (static_cast<bool>(KfcMsgGetState(msg->head))) {",
                "for (uint64_t turns = 0; KfcMsgGetState(msg->head) != 0; ++turns) {")}},
      {"spin in a helper, through a volatile pointer",
       {inQueue("", "__aicore__ inline __gm__ KfcMsg *AllocMessageImpl(",
                "inline bool IsTaken(KfcMsg* slot) {"
                "  dcci((int64_t*)slot, cache_line_t::ENTIRE_DATA_CACHE, dcci_dst_t::CACHELINE_OUT);"
                "  return KfcMsgGetState(*(volatile uint32_t*)&slot->head) != 0; }\n"
                "inline KfcMsg *AllocMessageImpl("),
        inQueue("", "if constexpr (KFC_APPLY_MSG) {",
                "do { Barrier(); } while (IsTaken(msg)); if constexpr (false) {")}},
      {"free the head word alone, and preload nothing",
       {inQueue("FreeMessageImpl", "*(reinterpret_cast<__gm__ uint64_t *>(msg)) = 0;", "msg->head &= ~0x8000U;"),
        inQueue("RcvMessageImpl", "dc_preload((__gm__ uint64_t*)msg, int64_t(0));", "")}},
      {"clear in smaller pieces, by the layout's own offsets",
       {inQueue("", "size / 2048", "size / 1024"), inQueue("", "0, 16, 128,", "0, 8, 128,"),
        inQueue("", "msgStartAddr += 2048", "msgStartAddr += 1024"),
        inQueue("", "workspace + offsetUbMsg", "workspace + __builtin_offsetof(SysWorkspaceDesc, ubMsg)"),
        inQueue("", "MsgUBAvailable ubMsg[", "uint8_t spare[4096]; MsgUBAvailable ubMsg[")}},
  };
}

std::vector<NamedEdit> refactoredServices() {
  const std::string signal = "NotifyEvent<PIPE_FIX>(eventID);";
  return {
      {"rename methods with known faults",
       {inService("", "void SetQuantVector(", "void ApplyQuantisation("),
        inService("", " SetQuantVector(msg);", " ApplyQuantisation(msg);"),
        inService("", " SetQuantVector(msg);", " ApplyQuantisation(msg);"),
        inService("", "bool IterateNBatch(", "bool RunLoops("),
        inService("", "return IterateNBatch(", "return RunLoops(")}},
      {"helpers for events and releases",
       {inService("", "private:",
                  "private: void Signal() { NotifyEvent<PIPE_FIX>(2 * instID + mul.GetSubBlockIdx()); }\n"
                  "void Release(KfcMsg* msg) { const int32_t mark = msg->ubAddr; kfcCommSrv->FreeUB(mark); }"),
        inService("bool GetTensorC(", signal, "Signal();"), inService("bool IterateBatch(", signal, "Signal();"),
        inService("while (mul.Iterate", signal, "[this] { Signal(); }();"),
        inService("bool GetTensorC(", "kfcCommSrv->FreeUB(msg->ubAddr);", "Release(msg);"),
        inService("bool Iterate(", "kfcCommSrv->FreeUB(msg->ubAddr);", "Release(msg);")}},
      {"offsets by product",
       {inService("bool IterateNBatch", "offset += batchOffsetC;", "offset = uint64_t{cntIterator} * batchOffsetC;"),
        inService("", "offset += offsetSize;", "offset = offsetSize * cntIterator;")}},
      {"copy in one piece, and set in another order",
       {inService("", "for (int i = 0; i < sizeof(TCubeTiling) / sizeof(uint32_t);",
                  "tmpTiling_ = *(TCubeTiling*)temp1; for (int i = 0; i < 0;"),
        inService("", "for (int i = 0; i < sizeof(SrcT);",
                  "__builtin_memcpy(temp2, temp1, sizeof scalar); for (int i = 0; i < 0;"),
        inService("if (msg->body.isFirstIter)", "SetTensorA(msg);", ""),
        inService("if (msg->body.isFirstIter)", "SetTensorB(msg);", "SetTensorB(msg); SetTensorA(msg);")}},
      {"end before the answer, and switch on the id",
       {inService("if (sync || msg->body.waitIterateAll)", "mul.End();", ""),
        addToService("offset += offsetSize;", "// Now release UB", "mul.End();"),
        inService("", "if (funID == KFC_Enum::MMFUN_SET_USER_DEF_INFO) {",
                  "switch (funID) { case KFC_Enum::MMFUN_SET_HF32: SetHF32(msg); return true; default: break; }"
                  "if (KFC_Enum::MMFUN_SET_USER_DEF_INFO == funID) {")}},
  };
}

std::vector<NamedEdit> renumberedAndResized() {
  return {
      {"other ids, and another valid bit",
       {inQueue("", "MMFUN_INIT = 0x0301", "MMFUN_INIT = 0x0321, MMFUN_SPARE"),
        inQueue("", "SERVICE_QUIT = 0xfd00", "SERVICE_QUIT = 0xfc00"),
        inQueue("", "SERVICE_ID_SCM = 0x0100", "SERVICE_ID_SCM = 0x0200"),
        inQueue("KfcMsgGetState", "0x00008000", "0x00004000"), inQueue("KfcMsgMakeFlag", "0x8000", "0x4000")}},
      {"reorder fields",
       {inQueue("MatmulConfigParams", "uint64_t aAddr;", ""),
        inQueue("MatmulConfigParams", "uint64_t cAddr;", "uint64_t cAddr; uint64_t aAddr;"),
        inQueue("MatmulConfigParams", "uint32_t isTransA : 1;", ""),
        inQueue("MatmulConfigParams", "uint32_t sync : 1;", "uint32_t sync : 1; uint32_t isTransA : 1, spare : 1;"),
        inQueue("", "uint32_t orgM;", ""), inQueue("", "uint32_t orgKc;", "uint32_t orgKc, orgM;")}},
      {"more cores and objects",
       {inQueue("", "MAX_AIV_NUM = 72", "MAX_AIV_NUM = 80"), inQueue("", "MAX_AIC_NUM = 36", "MAX_AIC_NUM = 40"),
        inQueue("", "MAX_MATMUL_OBJ = 8", "MAX_MATMUL_OBJ = 16")}},
      {"smaller staging ring and event window",
       {inQueue("", "TOTAL_UB_SIZE + 8 * 1024", "TOTAL_UB_SIZE"),
        inQueue("", "INC_PROCESS_CHECK = 14", "INC_PROCESS_CHECK = 10")}},
  };
}

std::vector<NamedEdit> repairs() {
  return {
      {"refresh both lines on receiving, and widen the positions",
       {inQueue("RcvMessageImpl", "msgRcvPos++;", kRefresh + std::string("msgRcvPos++;")),
        inQueue("", "uint8_t &msgSendPos", "uint16_t &msgSendPos"),
        inQueue("", "uint8_t &msgRcvPos", "uint16_t &msgRcvPos"),
        inQueue("", "uint8_t &msgRcvPos", "uint16_t &msgRcvPos")}},
      {"refresh before quantisation, and release Init's block",
       {inService("void SetQuantVector", "int quantMode =", kRefresh + std::string("int quantMode =")),
        addToService("void Init(", "mul.Init(this->tiling_, this->tpipe);",
                     "if (msg->ubAddr >= 0) { kfcCommSrv->FreeUB(msg->ubAddr); }")}},
      {"widen the batch offsets, and answer a fake message's own core",
       {inService("", "int32_t batchOffsetBias = ", "uint64_t batchOffsetBias = (uint64_t)"),
        inService("", "int32_t batchOffsetC", "uint64_t batchOffsetC"),
        inService("", "batchAOffset = tiling_", "batchAOffset = (uint64_t)tiling_"),
        inService("", "size * sizeof(DstT)", "size * sizeof(T)"),
        inService("bool Iterate(", "+ kfcCommSrv->subBlockID", "+ mul.GetSubBlockIdx()")}},
  };
}

}  // namespace

std::vector<NamedEdit> harmlessEdits() {
  std::vector<NamedEdit> all;
  for (const auto& group :
       {refactoredQueues(), refactoredServices(), renumberedAndResized(), repairs(), harmlessPullRequests()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

}  // namespace kfcheck
