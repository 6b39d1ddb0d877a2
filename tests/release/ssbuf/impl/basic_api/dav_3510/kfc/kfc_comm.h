// The rings in the SSBuffer, and their two ends.
#pragma once

#include "include/basic_api/kernel_common.h"
#include "model/queue/wire_structs.h"

namespace AscendC {

// kfcheck finds the fields by their names, wherever they lie.
struct MatmulBody {
  uint32_t setTensorA : 1, setTensorB : 1, isFirstIter : 1, sync : 1, isTransA : 1, isTransB : 1, cIsTscm : 1;
  uint32_t setTail : 1, setTensorBias : 1, setClearBias : 1, setQuant : 1, setBatch : 1, setOrgShape : 1;
  uint32_t enAtomic : 2, enSequentialWrite : 1, enPartialSum : 1, enHF32 : 1, hf32TransMode : 1, quantMode : 2;
  uint32_t waitIterateAll : 1, waitIterateBatch : 1, iterateFakeMsg : 1, userInfoType : 1, hasSetWorkspace : 1;
  uint32_t userCustomData;
  uint64_t aAddr, bAddr, cAddr, biasAddr, quantAddr, quantScalar;
  uint32_t singleM, singleN, singleK, orgM, orgN, orgKa, orgKb, orgKc, quantSize;
  uint32_t batchA, batchB, batchLoop, matrixStrideA, matrixStrideB, matrixStrideC;
};

struct KfcMsg {
  uint32_t head;
  uint32_t userCustomData;
  union {
    MatmulBody body;
    struct {
      uint64_t tilingPtr;
    } userDefInfo;
    uint8_t buffer[120];
  };
};

using KFC_Enum = kfcheck::wire::FunctionId;

constexpr int SLOTS = 8;
constexpr int MAX_MATMUL_OBJ = 4;
constexpr int KFC_SYNC_ID = 15;
constexpr uint64_t INC_PROCESS_CHECK = 14;
enum VEC_WAIT_INTRA_Enum { UB_L1_L1_L0AB, WAIT_FIXP };
enum CubeFlag { INPUTS_IN_L1, UB_IS_FREE = 2 };

struct MsgMatmulL1Addr {
  uint32_t valid;
  uint32_t a, scaleA;
};

struct TilingInfo {
  uint64_t valid;
  uint64_t words[25];
};

struct SsbufWorkspaceDesc {
  KfcMsg kfcMsg[MIX_NUM][SLOTS];
  MsgMatmulL1Addr records[MIX_NUM][MAX_MATMUL_OBJ];
  TilingInfo mailboxes[MIX_NUM];
};

// The first slot has address 0.
inline __ssbuf__ SsbufWorkspaceDesc* Ssbuf() { return reinterpret_cast<__ssbuf__ SsbufWorkspaceDesc*>(uint64_t{0}); }
inline __ssbuf__ KfcMsg* GetMsgHead(int core) { return Ssbuf()->kfcMsg[core]; }
inline __ssbuf__ TilingInfo* GetTilingAddr(int core) { return &Ssbuf()->mailboxes[core]; }
inline __ssbuf__ MsgMatmulL1Addr* GetMatmulL1AddrMsg(int core, int id) { return &Ssbuf()->records[core][id]; }

inline uint32_t KfcMsgMakeFlag(KFC_Enum function, uint16_t object) {
  return kfcheck::wire::packHead(static_cast<uint16_t>(function), static_cast<uint8_t>(object));
}
inline KFC_Enum KfcMsgGetFunID(uint32_t head) { return static_cast<KFC_Enum>(kfcheck::wire::functionOf(head)); }
inline uint16_t KfcMsgGetInstID(uint32_t head) { return kfcheck::wire::instanceOf(head); }
inline bool KfcMsgGetState(uint32_t head) { return kfcheck::wire::isValid(head); }

/// The cube core's number for a flag of one vector core.
inline uint64_t FlagOf(int core, int flag) { return 16 * core + flag; }

inline void ClearSsbuf(int core) {
  for (int slot = 0; slot < SLOTS; ++slot) {
    GetMsgHead(core)[slot].head = 0;
  }
  for (int id = 0; id < MAX_MATMUL_OBJ; ++id) {
    GetMatmulL1AddrMsg(core, id)->valid = 0;
  }
  GetTilingAddr(core)->valid = 0;
}

class KfcCommClient {
 public:
  ~KfcCommClient() {
    __ssbuf__ KfcMsg* slot = AllocMessage();
    slot->head = KfcMsgMakeFlag(KFC_Enum::SERVICE_QUIT, 0);
  }

  __ssbuf__ KfcMsg* AllocMessage() {
    __ssbuf__ KfcMsg* slot = GetMsgHead(get_subblockid()) + posted_++ % SLOTS;
    while (KfcMsgGetState(slot->head)) {
    }
    return slot;
  }

 private:
  uint32_t posted_ = 0;
};

template <int PollMode = 0>
struct KfcCommServer {
  __ssbuf__ KfcMsg* RcvMessage() {
    __ssbuf__ KfcMsg* slot = GetMsgHead(subBlockID) + received % SLOTS;
    if (!KfcMsgGetState(slot->head)) {
      return nullptr;
    }
    ++received;
    return slot;
  }

  uint8_t subBlockID;
  uint32_t received;
};

}  // namespace AscendC
