// What lies in the SSBuffer, and the flags that go with it. Freestanding: the proofs compile it too.
#pragma once

#include "model/matmul/signature.h"
#include "model/matmul/tiling.h"
#include "model/queue/identifiers.h"

namespace kfcheck::ssbuf {

constexpr uint32_t kRingSlots = 8;
constexpr uint32_t kMaxObjects = 4;

/// The head word is that of the GM transport. The members have the vendor's names.
enum class FunctionId : uint16_t {
  SERVICE_ID_SCM = 0x0100,
  SCMFUN_GM2L1 = 0x0101,
  SCMFUN_GM2L1ND2NZ = 0x0102,
  SERVICE_ID_MATMUL = 0x0300,
  MMFUN_INIT = 0x0301,
  MMFUN_GET_TENSOR_C = 0x0302,
  MMFUN_SET_HF32 = 0x0303,
  MMFUN_SET_USER_DEF_INFO = 0x0304,
  MMFUN_ITERATE_BATCH_ALL = 0x0305,
  MMFUN_ITERATE_N_BATCH_ALL = 0x0306,
  MMFUN_END = 0x0307,
  MMFUN_ITERATE = 0x0380,
  MMFUN_ITERATE_ALL = 0x0381,
  SERVICE_QUIT = 0xFD00,
  SERVICE_ID_MASK = 0xFF00,
};

/// What a configuration can switch off lies behind what it cannot, so that the ends need copy only a prefix.
struct MatmulBody {
  uint32_t enAtomic : 2;
  uint32_t enSequentialWrite : 1, isTransA : 1, isTransB : 1, enPartialSum : 1;
  uint32_t setTail : 1, setTensorA : 1, setTensorB : 1, setTensorBias : 1, setClearBias : 1;
  uint32_t cIsTscm : 1, isFirstIter : 1, sync : 1, enHF32 : 1, hf32TransMode : 1, setQuant : 1, setBatch : 1;
  uint32_t waitIterateAll : 1, waitIterateBatch : 1, iterateFakeMsg : 1;
  uint32_t setOrgShape : 1, quantMode : 2, userInfoType : 1, hasSetWorkspace : 1;
  uint32_t userCustomData;
  uint64_t aAddr, bAddr, cAddr;

  uint32_t orgM, orgN, orgKa, orgKb, orgKc;
  uint32_t singleM, singleN, singleK;
  uint64_t biasAddr;
  /// An MX object has no quantisation. It sends the addresses of its scales here, and their transposes in quantMode.
  uint64_t quantAddr, quantScalar;
  uint32_t quantSize;
  uint32_t batchA, batchB;
  uint32_t matrixStrideA, matrixStrideB, matrixStrideC;
  uint32_t batchLoop;
};

struct Message {
  uint32_t head;
  /// The low half of the self-defined data. In a QUIT, the number of vector cores that were launched.
  uint32_t userCustomData;
  union {
    MatmulBody body;
    struct {
      uint64_t tilingPtr;
    } userDefInfo;
    uint8_t buffer[sizeof(MatmulBody)];
  };
};
static_assert(sizeof(Message) == kMessageBytes);

/// The address of an input in TSCM carries the flag of its queue from this bit on.
constexpr int kQueueFlagBit = 56;

/// The largest access that is atomic.
constexpr uint64_t kWordBytes = 8;

/// The bytes at the start of a slot that an object's messages fill. The rest is left from earlier laps.
constexpr uint64_t copiedBytes(const Signature& types) {
  const MatmulConfig& config = types.config;
  constexpr uint64_t kBody = offsetof(Message, body);
  if (config.enableQuantVector || types.isScaled || config.allows(IterateMode::Batch) ||
      config.allows(IterateMode::NBatch)) {
    return kMessageBytes;
  }
  if (config.enableSetBias) {
    return kBody + offsetof(MatmulBody, quantAddr);
  }
  if (config.enableSetTail) {
    return kBody + offsetof(MatmulBody, biasAddr);
  }
  return config.enableSetOrgShape ? roundUp<uint64_t>(kBody + offsetof(MatmulBody, singleM), kWordBytes)
                                  : kBody + offsetof(MatmulBody, orgM);
}

/// Where a service wants an object's inputs from UB, as offsets in L1.
struct L1Record {
  uint32_t valid;
  /// In the order of kL1InputRoles.
  uint32_t offsets[5];
  uint32_t unused[2];
};

/// Holds the tiling of an Init until the service has read it.
struct Mailbox {
  uint32_t valid;
  uint32_t unused;
  Tiling tiling;
};

// Three arrays with an entry for each vector core, one after the other. These give byte offsets.
constexpr uint64_t kRecordsPerCore = 8;
constexpr uint64_t ringOffset(CoreId core) { return ordinal(core) * kRingSlots * kMessageBytes; }
constexpr uint64_t recordOffset(CoreId core, InstanceId object) {
  return kMaxVectorCores * kRingSlots * kMessageBytes +
         (ordinal(core) * kRecordsPerCore + ordinal(object) % kRecordsPerCore) * sizeof(L1Record);
}
constexpr uint64_t mailboxOffset(CoreId core) {
  return recordOffset(CoreId::Aiv0, {}) + kMaxVectorCores * kRecordsPerCore * sizeof(L1Record) +
         ordinal(core) * sizeof(Mailbox);
}
constexpr uint64_t kUsedBytes = mailboxOffset(CoreId::Aiv1) + sizeof(Mailbox);

// From the cube core to a vector core.
constexpr uint32_t kL1FreeFlag = 0;
constexpr uint32_t kFirstResultFlag = 1;
constexpr uint32_t kStartupFlag = 15;

// From a vector core to the cube core. Flag 0 is the engine's, and says that the inputs are in L1.
/// What the vector core has written to GM is there.
constexpr uint32_t kGmWrittenFlag = 1;
constexpr uint32_t kFirstUbFreeFlag = 2;
/// A message is in the ring. Only a kernel whose objects share A and B rings it, and then the cube core does not poll.
constexpr uint32_t kDoorbellFlag = 15;

constexpr EventId resultFlag(InstanceId object, CoreId core) {
  return pairFlag(kFirstResultFlag + ordinal(object), core);
}
constexpr EventId ubFreeFlag(InstanceId object, CoreId core) {
  return pairFlag(kFirstUbFreeFlag + ordinal(object), core);
}

/// Whether each run waits for kGmWrittenFlag. With A and B both shared it tells that a vector core has come to the run.
constexpr bool awaitsGmWrites(const Signature& types) {
  const auto comesFromUb = [](OperandType type) {
    return type.position == Position::Gm && type.source == Position::Ub;
  };
  return comesFromUb(types.a) || comesFromUb(types.b) || comesFromUb(types.bias) || types.sharesBothInputs();
}

}  // namespace kfcheck::ssbuf
