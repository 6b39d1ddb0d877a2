// On this chip the cube core clears the rings and releases staged blocks, both by copies out of L1.
#pragma once

#include "../../kfc/kfc_ring.h"

namespace AscendC {

inline void FillFromL1(GM_ADDR to, uint32_t blocks, uint32_t word) {
  Order(PIPE_MTE3, PIPE_MTE2);
  create_cbuf_matrix(nullptr, int64_t{blocks} << 16 | 1, word);
  Order(PIPE_MTE2, PIPE_MTE3);
  copy_cbuf_to_gm(to, nullptr, 0, 1, blocks, 0, 0);
}

inline void ClearWorkspaceImpl(GM_ADDR workspace) {
  for (int core = 0; core < MIX_NUM; ++core) {
    FillFromL1(GetMsgHead(workspace, core), sizeof(SysWorkspaceDesc::rings[0]) / 32, 0);
    FillFromL1(GetUBAvailableAddr(workspace, core), sizeof(MsgUBAvailable) / 32, 0);
  }
  pipe_barrier(PIPE_ALL);
}

inline void PublishRelease(GM_ADDR word, int32_t mark) { FillFromL1(word, 1, mark); }

}  // namespace AscendC
