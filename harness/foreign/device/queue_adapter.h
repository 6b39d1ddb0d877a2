// Calls the queue header as the client and the dispatcher do. Included after that header.
#pragma once

#include "harness/foreign/device/head_adapter.h"
#include "harness/foreign/device/tables.h"

// A header may drop what its own functions do not use. Lookup reaches these only if AscendC lacks the name.
namespace kfcheck::defaults {
constexpr int BIDIRECTION_NUM = 2;
constexpr int MAX_AIC_NUM = 1 << 16;
constexpr int MAX_MATMUL_OBJ = 8;
constexpr int KFC_SYNC_ID = 15;
struct MsgMatmulCnt {
  uint8_t bytes[64];
};
struct Conv3DBpInputConfigParams {};
struct Conv3DBpFilterConfigParams {};
struct Conv3DForwardConfigParams {};
template <class... Arguments>
uint8_t* GetMatmulIncAddr(Arguments... /*arguments*/) {
  return nullptr;
}
}  // namespace kfcheck::defaults

namespace AscendC::kfcheck_adapter {

using namespace kfcheck::defaults;

template <class Position>
concept Allocates = requires(KfcMsg* slot, Position position) {
  AllocMessageImpl(slot, position, slot);
};
template <class Position>
concept Receives = requires(KfcMsg* slot, Position position) {
  RcvMessageImpl(slot, position, slot);
};

/// Each end keeps its position in whatever type the header's reference parameter has.
template <bool Sends, class Position, class... Others>
auto positionType() {
  if constexpr (sizeof...(Others) == 0 || (Sends ? Allocates<Position> : Receives<Position>)) {
    return Position{};
  } else {
    return positionType<Sends, Others...>();
  }
}

template <bool Sends>
struct Variables {
  explicit Variables(table::Cursor& kept)
      : cursor(kept),
        start(reinterpret_cast<KfcMsg*>(kept.start)),
        slot(reinterpret_cast<KfcMsg*>(kept.slot)),
        position(static_cast<decltype(position)>(kept.position)) {}
  ~Variables() {
    cursor = {reinterpret_cast<uint64_t>(start), reinterpret_cast<uint64_t>(slot), static_cast<uint32_t>(position)};
  }

  table::Cursor& cursor;
  KfcMsg* start;
  KfcMsg* slot;
  decltype(positionType<Sends, uint8_t, uint16_t, uint32_t, uint64_t, int8_t, int16_t, int32_t, int64_t>()) position;
};

inline uint8_t* bytesAt(uint64_t address) { return reinterpret_cast<uint8_t*>(address); }

inline uint64_t ring(uint64_t workspace, int subBlock) {
  return reinterpret_cast<uint64_t>(GetMsgHead(bytesAt(workspace), subBlock));
}
inline uint64_t stagingArea(uint64_t workspace, int subBlock) {
  return reinterpret_cast<uint64_t>(GetUBMapAddr(bytesAt(workspace), subBlock));
}
inline uint64_t releaseWord(uint64_t workspace, int subBlock) {
  return reinterpret_cast<uint64_t>(GetUBAvailableAddr(bytesAt(workspace), subBlock));
}
inline uint64_t counter(uint64_t workspace, uint32_t coreOfBlock, uint32_t object) {
  return reinterpret_cast<uint64_t>(GetMatmulIncAddr(bytesAt(workspace), coreOfBlock, object));
}
inline void clearWorkspace(uint64_t workspace) { ClearWorkspaceImpl(bytesAt(workspace)); }

inline uint64_t allocate(table::Cursor& cursor) {
  Variables<true> own(cursor);
  return reinterpret_cast<uint64_t>(AllocMessageImpl(own.slot, own.position, own.start));
}
inline uint64_t receive(table::Cursor& cursor) {
  Variables<false> own(cursor);
  return reinterpret_cast<uint64_t>(RcvMessageImpl(own.slot, own.position, own.start));
}
inline void freeSlot(uint64_t slot) { FreeMessageImpl(reinterpret_cast<KfcMsg*>(slot)); }

template <class Own = Variables<false>>
void rollBack(table::Cursor& cursor) {
  Own own(cursor);
  if constexpr (requires { RollBackMsgImpl(own.slot, own.position, own.start); }) {
    RollBackMsgImpl(own.slot, own.position, own.start);
  } else {
    RollBackMsgImpl(own.slot, own.position);
  }
}

inline void measureForeignFields(kfcheck::BitSpan* spans) {
#define KFCHECK_MEASURE_FIELD(type, member, bits)                      \
  *spans++ = kfcheck::wire::bitsSetBy<type>([](auto& probe) {          \
    if constexpr (requires { probe.member = 0; }) {                    \
      probe.member = kfcheck::wire::allOnes<decltype(probe.member)>(); \
    }                                                                  \
  });
  KFCHECK_FOREIGN_FIELDS(KFCHECK_MEASURE_FIELD)
#undef KFCHECK_MEASURE_FIELD
}

inline void describeQueue(table::Queue& queue) {
  queue = {.wire = kfcheck::wire::measureFormat<KfcMsg, KFC_Enum>(),
           .ringSlots = MAX_MSG_COUNT,
           .ringsPerCore = BIDIRECTION_NUM,
           .vectorCores = MIX_NUM,
           .maxBlocks = MAX_AIC_NUM,
           .maxObjects = MAX_MATMUL_OBJ,
           .eventWindow = static_cast<int64_t>(INC_PROCESS_CHECK),
           .startupEvent = KFC_SYNC_ID,
           .stagingBytes = static_cast<uint64_t>(WORKSPACE_UB_SIZE),
           .releaseRecordBytes = sizeof(MsgUBAvailable),
           .counterBytes = sizeof(MsgMatmulCnt),
           .workspaceBytes = sizeof(SysWorkspaceDesc),
           .packHead = packHead,
           .unpackHead = unpackHead,
           .ring = ring,
           .stagingArea = stagingArea,
           .releaseWord = releaseWord,
           .counter = counter,
           .clearWorkspace = clearWorkspace,
           .allocate = allocate,
           .receive = receive,
           .free = freeSlot,
           .rollBack = rollBack<>};
  measureForeignFields(queue.foreignFields);
}

}  // namespace AscendC::kfcheck_adapter
