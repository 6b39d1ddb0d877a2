#pragma once

#include "../../impl/basic_api/dav_3510/kfc/kfc_comm.h"

namespace AscendC {

class TPipe {};
struct TBufType {
  uint8_t enQueEvtID;
};
struct MatrixL1Addr {
  uint64_t l1aAddr, l1bAddr, l1biasAddr, l1aScaleAddr, l1bScaleAddr;
};

}  // namespace AscendC
