#include "tests/mutants/harmless_edits.h"

namespace kfcheck {

std::vector<HarmlessEdit> harmlessEdits() {
  const std::string queue = "kfc_comm_gm.h";
  const std::string service = "matmul_server.h";
  const std::string refresh =
      "dcci((__gm__ int64_t*)msg + 8, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT);";
  return {
      // Refactoring.
      {"move every line",
       {{queue, "", "namespace AscendC {", "\n\n// A note.\nnamespace AscendC {"},
        {service, "", "namespace matmul {", "\n\n\nnamespace matmul {"}}},
      {"wrap test by equality",
       {{queue, "AllocMessageImpl", "msgSendPos >= MAX_MSG_COUNT", "msgSendPos == MAX_MSG_COUNT"}}},
      {"slot from position", {{queue, "RcvMessageImpl", "msgRcvHead++;", "msgRcvHead = msgRcvStart + msgRcvPos;"}}},
      {"count the turns of the spin",
       {{queue, "AllocMessageImpl", "while (static_cast<bool>(KfcMsgGetState(msg->head))) {",
         "for (uint64_t turns = 0; KfcMsgGetState(msg->head) != 0; ++turns) {"}}},
      {"free field by field",
       {{queue, "FreeMessageImpl", "*(reinterpret_cast<__gm__ uint64_t *>(msg)) = 0;",
         "msg->ubAddr = 0; msg->head = 0;"}}},
      {"no preload", {{queue, "RcvMessageImpl", "dc_preload((__gm__ uint64_t*)msg, int64_t(0));", ""}}},
      {"rename a method with a known fault",
       {{service, "", "void SetQuantVector(", "void ApplyQuantisation("},
        {service, "", "SetQuantVector(msg);", "ApplyQuantisation(msg);"},
        {service, "", "SetQuantVector(msg);", "ApplyQuantisation(msg);"}}},
      {"offset by product",
       {{service, "bool IterateNBatch", "offset += batchOffsetC;", "offset = uint64_t{cntIterator} * batchOffsetC;"}}},
      // Renumbering.
      {"other function ids",
       {{queue, "", "MMFUN_INIT = 0x0301", "MMFUN_INIT = 0x0321"},
        {queue, "", "SERVICE_QUIT = 0xfd00", "SERVICE_QUIT = 0xfc00"}}},
      {"another valid bit",
       {{queue, "KfcMsgGetState", "0x00008000", "0x00004000"}, {queue, "KfcMsgMakeFlag", "0x8000", "0x4000"}}},
      {"reorder fields",
       {{queue, "MatmulConfigParams", "uint64_t aAddr;", ""},
        {queue, "MatmulConfigParams", "uint64_t cAddr;", "uint64_t cAddr; uint64_t aAddr;"},
        {queue, "MatmulConfigParams", "uint32_t isTransA : 1;", ""},
        {queue, "MatmulConfigParams", "uint32_t sync : 1;", "uint32_t sync : 1; uint32_t isTransA : 1;"}}},
      // Resizing.
      {"more cores",
       {{queue, "", "MAX_AIV_NUM = 72", "MAX_AIV_NUM = 80"}, {queue, "", "MAX_AIC_NUM = 36", "MAX_AIC_NUM = 40"}}},
      {"smaller staging ring", {{queue, "", "TOTAL_UB_SIZE + 8 * 1024", "TOTAL_UB_SIZE"}}},
      {"narrower event window", {{queue, "", "INC_PROCESS_CHECK = 14", "INC_PROCESS_CHECK = 10"}}},
      // Repairs.
      {"refresh before quantisation",
       {{service, "void SetQuantVector", "int quantMode =", refresh + " int quantMode ="}}},
      {"release Init's block",
       {{service, "void Init(", "mul.Init(this->tiling_, this->tpipe);",
         "mul.Init(this->tiling_, this->tpipe); if (msg->ubAddr >= 0) { kfcCommSrv->FreeUB(msg->ubAddr); }"}}},
      {"roll back to the last position",
       {{queue, "RollBackMsgImpl", "msgRcvPos = MAX_MSG_COUNT;", "msgRcvPos = MAX_MSG_COUNT - 1;"}}},
      {"answer a fake message's own core",
       {{service, "bool Iterate(", "+ kfcCommSrv->subBlockID", "+ mul.GetSubBlockIdx()"}}},
  };
}

}  // namespace kfcheck
