// Describes the queue header of the SSBuffer transport. Included after that header.
#pragma once

#include "harness/foreign/device/head_adapter.h"

namespace AscendC::kfcheck_adapter {

inline void describeQueue(table::Queue& queue) {
  queue = {
      .wire = kfcheck::wire::measureFormat<KfcMsg, KFC_Enum>(),
      .ringSlots = sizeof(SsbufWorkspaceDesc::kfcMsg) / sizeof(KfcMsg) / MIX_NUM,
      .ringsPerCore = 1,
      .vectorCores = MIX_NUM,
      .maxObjects = MAX_MATMUL_OBJ,
      .eventWindow = static_cast<int64_t>(INC_PROCESS_CHECK),
      .startupEvent = KFC_SYNC_ID,
      .packHead = packHead,
      .unpackHead = unpackHead,
      .ring = [](uint64_t /*workspace*/, int subBlock) { return reinterpret_cast<uint64_t>(GetMsgHead(subBlock)); },
      .ssbuf = {.bytes = sizeof(SsbufWorkspaceDesc),
                .mailboxBytes = sizeof(TilingInfo),
                .l1RecordBytes = sizeof(MsgMatmulL1Addr),
                .firstResultFlag = static_cast<int64_t>(VEC_WAIT_INTRA_Enum::WAIT_FIXP),
                .l1FreeFlag = static_cast<int64_t>(VEC_WAIT_INTRA_Enum::UB_L1_L1_L0AB),
                .mailbox = [](int subBlock) { return reinterpret_cast<uint64_t>(GetTilingAddr(subBlock)); },
                .l1Record =
                    [](int subBlock, uint16_t object) {
                      return reinterpret_cast<uint64_t>(GetMatmulL1AddrMsg(subBlock, object));
                    }}};
}

}  // namespace AscendC::kfcheck_adapter
