// kfc_comm_gm.h, through the adapter that scenarios use too.
#pragma once

#include "harness/foreign/device/queue_adapter.h"

namespace AscendC::kfcheck_adapter {

using Message = KfcMsg;
using FunctionId = KFC_Enum;
using Cursor = table::Cursor;

constexpr uint64_t kSlots = MAX_MSG_COUNT;
constexpr uint64_t kRingsPerCore = BIDIRECTION_NUM;
constexpr uint64_t kCoresPerBlock = MIX_NUM;
/// The header's own limit, or the chip's if it has none.
constexpr uint64_t kBlocks = &MAX_AIC_NUM == &kfcheck::defaults::MAX_AIC_NUM ? KFCHECK_CHIP_BLOCKS : MAX_AIC_NUM;
constexpr uint64_t kObjects = MAX_MATMUL_OBJ;
constexpr uint64_t kEventWindow = INC_PROCESS_CHECK;
constexpr uint64_t kStartupEvent = KFC_SYNC_ID;
constexpr uint64_t kStagingBytes = WORKSPACE_UB_SIZE;
constexpr uint64_t kReleaseRecordBytes = sizeof(MsgUBAvailable);
constexpr uint64_t kCounterBytes = sizeof(MsgMatmulCnt);
constexpr uint64_t kWorkspaceBytes = sizeof(SysWorkspaceDesc);

inline Cursor cursorAt(uint64_t start) { return {start, start, 0}; }

}  // namespace AscendC::kfcheck_adapter

namespace kfcheck::obligations {
namespace queue = AscendC::kfcheck_adapter;
}
