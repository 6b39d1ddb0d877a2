#pragma once

#include "kernel_common.h"

namespace AscendC {

class TPipe {
 public:
  ~TPipe() { pipe_barrier(PIPE_ALL); }
};

}  // namespace AscendC

#if __NPU_ARCH__ == 2201
#include "../../impl/basic_api/dav_c220/kfc/kfc_comm.h"
#else
#include "../../impl/basic_api/dav_3510/kfc/kfc_comm_gm.h"
#endif
#include "../../impl/basic_api/kfc/kfc_comm_client.h"
#include "../../impl/basic_api/kfc/kfc_comm_server.h"
