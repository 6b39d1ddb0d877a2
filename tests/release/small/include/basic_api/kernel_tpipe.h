#pragma once

#include "kernel_common.h"
#include "kernel_tensor.h"

namespace AscendC {

template <TPosition Position>
struct TBuf {
  uint64_t offset;
};

class TPipe;
inline TPipe* g_tPipePtr;

class TPipe {
 public:
  TPipe() { g_tPipePtr = this; }
  ~TPipe() { pipe_barrier(PIPE_ALL); }

  void InitBuffer(TBuf<TPosition::A1>& buffer, uint32_t bytes) {
    buffer.offset = usedL1_;
    usedL1_ += bytes;
  }

 private:
  uint32_t usedL1_ = 0;
};

}  // namespace AscendC

#if __NPU_ARCH__ == 2201
#include "../../impl/basic_api/dav_c220/kfc/kfc_comm.h"
#else
#include "../../impl/basic_api/dav_3510/kfc/kfc_comm_gm.h"
#endif
#include "../../impl/basic_api/kfc/kfc_comm_client.h"
#include "../../impl/basic_api/kfc/kfc_comm_server.h"
