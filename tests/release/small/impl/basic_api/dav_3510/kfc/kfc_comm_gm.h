// On this chip each vector core clears its own rings, and the cube core releases staged blocks through its cache.
#pragma once

#include "../../kfc/kfc_ring.h"

namespace AscendC {

inline void ClearWorkspaceImpl(GM_ADDR workspace) {
  auto* zeros = reinterpret_cast<KfcMsg*>(TOTAL_UB_SIZE - 2 * sizeof(KfcMsg));
  *zeros = {};
  Order(PIPE_S, PIPE_MTE3);
  copy_ubuf_to_gm_align_v2(GetMsgHead(workspace, get_subblockid()), zeros, 0, BIDIRECTION_NUM * MAX_MSG_COUNT,
                           sizeof(KfcMsg), 0, sizeof(KfcMsg), 0);
  copy_ubuf_to_gm(GetUBAvailableAddr(workspace, get_subblockid()), zeros, 0, 1, sizeof(MsgUBAvailable) / 32, 0, 0);
  pipe_barrier(PIPE_ALL);
}

inline void PublishRelease(GM_ADDR word, int32_t mark) {
  *reinterpret_cast<int32_t*>(word) = mark;
  Refresh(word);
}

}  // namespace AscendC
