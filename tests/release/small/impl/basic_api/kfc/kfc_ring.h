// The rings in the workspace, which are the same on both chips.
#pragma once

#include "model/queue/wire_structs.h"

namespace AscendC {

using KfcMsg = kfcheck::wire::Message;
using KFC_Enum = kfcheck::wire::FunctionId;

constexpr int BIDIRECTION_NUM = 2;
constexpr int MAX_AIC_NUM = __NPU_ARCH__ == 2201 ? 25 : 36;
constexpr int KFC_SYNC_ID = 15;
constexpr uint64_t INC_PROCESS_CHECK = 14;
constexpr uint32_t WORKSPACE_UB_SIZE = 192 * 1024;

struct MsgUBAvailable {
  uint32_t head;
  uint8_t rest[60];
};

struct SysWorkspaceDesc {
  KfcMsg rings[2 * MAX_AIC_NUM][BIDIRECTION_NUM * MAX_MSG_COUNT];
  MsgUBAvailable released[2 * MAX_AIC_NUM];
  uint8_t staging[2 * MAX_AIC_NUM][WORKSPACE_UB_SIZE];
};

inline uint64_t SeatOf(int subBlock) { return static_cast<uint64_t>(2 * get_block_idx() + subBlock); }
inline GM_ADDR GetMsgHead(GM_ADDR workspace, int subBlock) {
  return workspace + SeatOf(subBlock) * sizeof(SysWorkspaceDesc::rings[0]);
}
inline GM_ADDR GetUBAvailableAddr(GM_ADDR workspace, int subBlock) {
  return workspace + offsetof(SysWorkspaceDesc, released) + SeatOf(subBlock) * sizeof(MsgUBAvailable);
}
inline GM_ADDR GetUBMapAddr(GM_ADDR workspace, int subBlock) {
  return workspace + offsetof(SysWorkspaceDesc, staging) + SeatOf(subBlock) * WORKSPACE_UB_SIZE;
}

inline uint32_t KfcMsgMakeFlag(KFC_Enum function, uint16_t object) {
  return kfcheck::wire::packHead(static_cast<uint16_t>(function), static_cast<uint8_t>(object));
}
inline KFC_Enum KfcMsgGetFunID(uint32_t head) { return static_cast<KFC_Enum>(kfcheck::wire::functionOf(head)); }
inline uint16_t KfcMsgGetInstID(uint32_t head) { return kfcheck::wire::instanceOf(head); }
inline bool KfcMsgGetState(uint32_t head) { return kfcheck::wire::isValid(head); }

inline KfcMsg* TakeSlot(KfcMsg*& next, uint32_t& position, KfcMsg* start) {
  KfcMsg* taken = next;
  position = position + 1 == MAX_MSG_COUNT ? 0 : position + 1;
  next = start + position;
  return taken;
}

inline KfcMsg* AllocMessageImpl(KfcMsg*& next, uint32_t& position, KfcMsg* start) {
  do {
    Refresh(next);
  } while (KfcMsgGetState(next->head));
  return TakeSlot(next, position, start);
}

inline KfcMsg* RcvMessageImpl(KfcMsg*& next, uint32_t& position, KfcMsg* start) {
  Refresh(next);
  return KfcMsgGetState(next->head) ? TakeSlot(next, position, start) : nullptr;
}

inline void RollBackMsgImpl(KfcMsg*& next, uint32_t& position, KfcMsg* start) {
  position = position == 0 ? MAX_MSG_COUNT - 1 : position - 1;
  next = start + position;
}

inline void FreeMessageImpl(KfcMsg* message) {
  message->head = 0;
  Refresh(message);
}

}  // namespace AscendC
