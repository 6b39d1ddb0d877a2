#pragma once

#include "../../../impl/adv_api/detail/matmul/utils/matmul_utils.h"

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulClient {
 public:
  using Output = typename C::T;

  void Connect(TCubeTiling* tiling, KfcCommClient* endpoint, int id) {
    tiling_ = tiling;
    endpoint_ = endpoint;
    id_ = id;
  }

  void Init(TCubeTiling* tiling) {
    tiling_ = tiling;
    tailM_ = tailN_ = -1;
    KfcMsg message{};
    constexpr uint32_t kRoom = 320;
    const auto block = reinterpret_cast<uint64_t>(endpoint_->AllocUB(kRoom, message.ubAddr));
    // A write-back covers whole lines.
    auto* staged = reinterpret_cast<uint8_t*>((block + 63) / 64 * 64);
    *reinterpret_cast<TCubeTiling*>(staged) = *tiling;
    for (uint32_t offset = 0; offset < sizeof(TCubeTiling); offset += 64) {
      Refresh(staged + offset);
    }
    message.tilingInfo.tilingAddr = staged;
    Send(message, KFC_Enum::MMFUN_INIT);
  }

  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k, n); }
  void SetOrgShape(uint32_t m, uint32_t n, uint32_t ka, uint32_t kb, uint32_t kc = 0) {
    Send({.ubAddr = -1, .orgShape = {m, n, ka, kb, kc}}, KFC_Enum::MMFUN_SET_ORG_SHAPE);
  }
  void SetHF32(bool enabled = false, uint32_t mode = 0) {
    Send({.ubAddr = -1, .body = {.enHF32 = enabled, .hf32TransMode = mode}}, KFC_Enum::MMFUN_SET_HF32);
  }
  void SetUserDefInfo(uint64_t word) { Send({.ubAddr = -1, .userDefInfo = {word}}, KFC_Enum::MMFUN_SET_USER_DEF_INFO); }
  void End() { Send({.ubAddr = -1}, KFC_Enum::MMFUN_END); }

  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) {
    tailM_ = m < 0 ? tailM_ : m;
    tailN_ = n < 0 ? tailN_ : n;
    Begin().setTail = 1;
    next_.body.singleM = tailM_;
    next_.body.singleN = tailN_;
    next_.body.singleK = k;
  }

  template <class Tensor>
  void SetTensorA(const Tensor& tensor, bool transposed = false) {
    Begin().setTensorA = 1;
    next_.body.isTransA = transposed;
    next_.body.aAddr = AddressOfInput(tensor);
  }
  template <class Tensor>
  void SetTensorB(const Tensor& tensor, bool transposed = false) {
    Begin().setTensorB = 1;
    next_.body.isTransB = transposed;
    next_.body.bAddr = AddressOfInput(tensor);
  }
  void SetTensorA(typename A::T scalar) {
    Begin().setTensorA = 1;
    next_.body.aAddr = 0;
    __builtin_memcpy(&next_.body.aAddr, &scalar, sizeof scalar);
  }
  void SetTensorB(typename B::T /*scalar*/) {}
  template <class Tensor>
  void SetBias(const Tensor& tensor) {
    Begin().setTensorBias = 1;
    next_.body.biasAddr = AddressOfInput(tensor);
  }
  void DisableBias() {
    Begin().setTensorBias = 0;
    next_.body.setClearBias = 1;
  }
  void SetQuantScalar(uint64_t word) {
    Begin().setQuant = 1;
    next_.body.quantMode = 1;
    next_.body.quantScalar = word;
  }
  void SetQuantVector(const GlobalTensor<uint64_t>& words) {
    Begin().setQuant = 1;
    next_.body.quantMode = 2;
    next_.body.quantAddr = AddressOfInput(words);
    next_.body.quantSize = words.GetSize();
  }
  void SetSelfDefineData(uint64_t word) { next_.body.dataPtr = word; }

  template <bool Sync = true>
  bool Iterate(bool partialSum = false) {
    tilesDone_ = next_.body.isFirstIter ? 0 : tilesDone_;
    if (tilesDone_++ >=
        TilesOf(tailM_, tiling_->singleCoreM, tiling_->baseM) * TilesOf(tailN_, tiling_->singleCoreN, tiling_->baseN)) {
      return false;
    }
    next_.body.enPartialSum = partialSum;
    next_.body.sync = Sync;
    Post(KFC_Enum::MMFUN_ITERATE);
    return true;
  }

  template <bool Sync = true, bool Pad = false, class Tensor, class... Unused>
  void GetTensorC(const Tensor& c, uint8_t atomic = 0, bool sequential = false, Unused... /*padding*/) {
    Request(KFC_Enum::MMFUN_GET_TENSOR_C, c, Sync, atomic, sequential);
  }

  template <bool Sync = true, class Tensor>
  void IterateAll(const Tensor& c, uint8_t atomic = 0, bool sequential = false, bool wait = false, bool fake = false) {
    ASSERT(!fake || A::ibShare || B::ibShare);
    Begin().waitIterateAll = wait;
    next_.body.iterateFakeMsg = fake;
    Request(KFC_Enum::MMFUN_ITERATE_ALL, c, Sync, atomic, sequential);
  }

  template <bool Sync = true, bool Wait = false, class Tensor>
  void IterateBatch(const Tensor& c, uint32_t batchA, uint32_t batchB, bool sequential, uint32_t strideA = 0,
                    uint32_t strideB = 0, uint32_t strideC = 0, bool partialSum = false, uint8_t atomic = 0) {
    Begin().waitIterateBatch = Wait;
    next_.body.enPartialSum = partialSum;
    next_.body.batchA = batchA;
    next_.body.batchB = batchB;
    next_.body.matrixStrideA = strideA;
    next_.body.matrixStrideB = strideB;
    next_.body.matrixStrideC = strideC;
    Request(KFC_Enum::MMFUN_ITERATE_BATCH_ALL, c, Sync, atomic, sequential);
  }

  void WaitIterateAll() { WaitEvent(2 * id_ + get_subblockid()); }
  void WaitIterateBatch() { WaitIterateAll(); }

  // These have no effect in this release.
  void SetWorkspace(const uint8_t* /*start*/, int /*bytes*/) {}
  void SetLocalWorkspace(const LocalTensor<uint8_t>& /*room*/) {}
  void AsyncGetTensorC(const LocalTensor<Output>& /*c*/) {}
  void WaitGetTensorC() {}
  template <bool Sync>
  void GetTensorC(uint8_t /*atomic*/, bool /*sequential*/) {}
  template <bool Sync>
  void GetTensorC(const GlobalTensor<Output>& /*c*/, const LocalTensor<Output>& /*copy*/, uint8_t /*atomic*/,
                  bool /*sequential*/) {}
  template <bool Sync = true, bool Wait = false, class... Arguments>
  void IterateNBatch(Arguments... /*arguments*/) {}
  template <bool Sync, class... Arguments>
  void GetBatchTensorC(Arguments... /*arguments*/) {}

 private:
  static int TilesOf(int tail, int whole, int base) { return ((tail < 0 ? whole : tail) + base - 1) / base; }

  /// A setter starts a new run.
  kfcheck::wire::MatmulBody& Begin() {
    next_.body.isFirstIter = 1;
    return next_.body;
  }

  template <class T>
  uint64_t AddressOfInput(const GlobalTensor<T>& tensor) {
    return reinterpret_cast<uint64_t>(tensor.GetPhyAddr());
  }
  template <class T>
  uint64_t AddressOfInput(const LocalTensor<T>& tensor) {
    if (!tensor.IsInUb()) {
      return tensor.address_.bufferAddr;
    }
    GM_ADDR block = endpoint_->AllocUB(tensor.address_.dataLen, next_.ubAddr);
    Order(PIPE_V, PIPE_MTE3);
    copy_ubuf_to_gm(block, tensor.GetPhyAddr(), 0, 1, tensor.address_.dataLen / 32, 0, 0);
    return reinterpret_cast<uint64_t>(block);
  }

  void Request(KFC_Enum function, uint64_t c, bool sync, uint8_t atomic, bool sequential) {
    next_.body.cAddr = c;
    next_.body.sync = sync;
    next_.body.enAtomic = atomic;
    next_.body.enSequentialWrite = sequential;
    Post(function);
    if (sync) {
      WaitIterateAll();
    }
  }
  void Request(KFC_Enum function, const GlobalTensor<Output>& c, bool sync, uint8_t atomic, bool sequential) {
    Request(function, reinterpret_cast<uint64_t>(c.GetPhyAddr()), sync, atomic, sequential);
  }
  void Request(KFC_Enum function, const LocalTensor<Output>& c, bool /*sync*/, uint8_t atomic, bool sequential) {
    GM_ADDR block = endpoint_->AllocUB(c.address_.dataLen, next_.ubAddr);
    Request(function, reinterpret_cast<uint64_t>(block), true, atomic, sequential);
    if (c.IsInUb()) {
      copy_gm_to_ubuf(c.GetPhyAddr(), block, 0, 1, c.address_.dataLen / 32, 0, 0);
      Order(PIPE_MTE2, PIPE_V);
    }
  }

  void Post(KFC_Enum function) {
    Send(next_, function);
    const uint64_t kept = next_.body.dataPtr;
    next_.ubAddr = -1;
    next_.body = {};
    next_.body.dataPtr = kept;
  }

  void Send(KfcMsg message, KFC_Enum function) {
    message.head = KfcMsgMakeFlag(function, id_);
    endpoint_->Send(message);
  }

  TCubeTiling* tiling_;
  KfcCommClient* endpoint_;
  int id_;
  int tailM_ = -1;
  int tailN_ = -1;
  int tilesDone_ = 0;
  KfcMsg next_{.ubAddr = -1};
};

}  // namespace AscendC
