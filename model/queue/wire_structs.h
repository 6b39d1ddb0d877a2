// The bytes of a message, under the vendor's names. Freestanding: the header shim compiles it too.
#pragma once

#include <cstdint>

namespace kfcheck::wire {

/// The high byte selects the service.
enum class FunctionId : uint16_t {
  SERVICE_ID_SCM = 0x0100,
  SCMFUN_GM2L1 = 0x0101,
  SCMFUN_GM2L1ND2NZ = 0x0102,
  SERVICE_ID_MATMUL = 0x0300,
  MMFUN_INIT = 0x0301,
  MMFUN_GET_TENSOR_C = 0x0302,
  MMFUN_ITERATE_ALL_RESP = 0x0303,
  MMFUN_GET_TENSOR_C_RESP = 0x0304,
  MMFUN_GET_OFFSET_C = 0x0305,
  MMFUN_GET_OFFSET_C_RESP = 0x0306,
  MMFUN_SET_ORG_SHAPE = 0x0307,
  MMFUN_SET_HF32 = 0x0308,
  MMFUN_SET_USER_DEF_INFO = 0x0309,
  MMFUN_ITERATE_BATCH_ALL = 0x030A,
  MMFUN_ITERATE_BATCH_ALL_RESP = 0x030B,
  MMFUN_ITERATE_N_BATCH_ALL = 0x030C,
  MMFUN_ITERATE_N_BATCH_ALL_RESP = 0x030D,
  MMFUN_END = 0x030E,
  CONVFUNC_ITERATE = 0x030F,
  CONVFUNC_ITERATE_ALL = 0x0310,
  CONVFUNC_GET_TENSOR_C = 0x0311,
  CONVFUNC_END = 0x0312,
  MMFUN_ITERATE = 0x0380,
  MMFUN_ITERATE_ALL = 0x0381,
  /// The bits that the two ids above share.
  MMFUN_MASK = 0x0380,
  SERVICE_QUIT = 0xFD00,
  SERVICE_ID_MASK = 0xFF00,
};

// The head word: function id in bits 31-16, valid in bit 15, instance id in bits 7-0.
constexpr uint32_t kValidBit = 1U << 15;
constexpr uint32_t packHead(uint16_t function, uint8_t instance) {
  return uint32_t{function} << 16 | kValidBit | instance;
}
constexpr uint16_t functionOf(uint32_t head) { return static_cast<uint16_t>(head >> 16); }
constexpr uint8_t instanceOf(uint32_t head) { return static_cast<uint8_t>(head); }
constexpr bool isValid(uint32_t head) { return (head & kValidBit) != 0; }

/// A run signals each of its first 13 results, then only its last, so that a 4-bit counter cannot wrap.
constexpr uint64_t kEventWindow = 14;
constexpr uint16_t kStartupEvent = 15;

struct MatmulBody {
  // The flag word. Posting clears it, so each `set` bit is sent once.
  uint32_t enAtomic : 8;
  uint32_t enSequentialWrite : 1, isTransA : 1, isTransB : 1, enPartialSum : 1;
  uint32_t setTail : 1, setTensorA : 1, setTensorB : 1, setTensorBias : 1, setClearBias : 1;
  uint32_t cIsTscm : 1, isFirstIter : 1, sync : 1, enHF32 : 1, hf32TransMode : 1, setQuant : 1, setBatch : 1;
  uint32_t waitIterateAll : 1, waitIterateBatch : 1, iterateFakeMsg : 1;

  uint32_t singleM, singleN, singleK;
  uint32_t sizeAmatrix, sizeBmatrix;
  uint64_t aAddr, bAddr, cAddr, biasAddr;

  // The second cache line. Receiving does not refresh it.
  uint64_t quantAddr;
  uint32_t quantSize, quantMode;
  uint64_t quantScalar;
  uint32_t batchA, batchB;
  uint32_t matrixStrideA, matrixStrideB, matrixStrideC;
  uint32_t batchLoop;
  uint32_t counterId, reserved0;
  uint64_t dataPtr;
};

constexpr uint32_t kBodyBytes = 120;

struct OpaqueBody {
  uint8_t bytes[kBodyBytes];
};

struct Message {
  uint32_t head;
  /// The staging mark to release, or -1.
  int32_t ubAddr;
  union {
    MatmulBody body;
    struct {
      uint32_t orgM, orgN, orgKa, orgKb, orgKc;
    } orgShape;
    struct {
      uint8_t* tilingAddr;
    } tilingInfo;
    struct {
      uint64_t tilingPtr;
    } userDefInfo;
    uint8_t buffer[kBodyBytes];
    OpaqueBody convBpInputBody, convBpFilterBody, convForwardBody;
  };
};

static_assert(sizeof(Message) == 128, "a post is one 128-byte burst");

}  // namespace kfcheck::wire
