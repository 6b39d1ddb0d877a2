// What matmul_server.h expects of the matmul library. Its MatmulImpl forwards to kfcheck's one engine.
#pragma once

#include "harness/foreign/headers/shim/tensors.h"

KFCHECK_SHIM_BEGIN

using TCubeTiling = kfcheck::Tiling;

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 0xFF,
};

struct MatmulConfig {
  bool enableInit = true;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  bool isNBatch = false;
  bool intrinsicsCheck = false;
  bool isBiasBatch = true;
  bool doNorm = true;
  bool doMultiDataLoad = false;
  bool doIBShareNorm = false;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  BatchMode batchMode = BatchMode::BATCH_LESS_THAN_L1;
};
constexpr MatmulConfig CFG_NORM;

namespace AscendC {

template <TPosition Position, CubeFormat Format, class Element, bool IsTrans = false,
          LayoutMode Layout = LayoutMode::NONE, bool IbShare = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = Position;
  static constexpr CubeFormat format = Format;
  static constexpr bool isTrans = IsTrans;
  static constexpr LayoutMode layout = Layout;
  static constexpr bool ibShare = IbShare;
};

template <class Operand>
constexpr kfcheck::hook::OperandTraits kfcheckTraits{sizeof(typename Operand::T), static_cast<uint8_t>(Operand::format),
                                                     static_cast<uint8_t>(Operand::layout), Operand::isTrans,
                                                     Operand::ibShare};

template <auto CopyOut, auto CopyA, auto CopyB>
struct MatmulCallBackFunc {};

/// The dispatcher keeps an array of these, one for each vector core.
struct KfcCommServer {
  uint8_t subBlockID;

  void FreeUB(int32_t mark) { kfcheck::hook::release(subBlockID, mark); }
};

struct GlobalCache {
  template <class A, class B>
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/) {
    static constexpr kfcheck::hook::OperandTraits kOperands[] = {kfcheckTraits<A>, kfcheckTraits<B>};
    kfcheck::hook::instantiatedWith(kOperands, 2);
    kfcheck::hook::reserveSharedCache(tiling);
  }
};

/// What does not depend on an object's types, so that it is compiled once.
class MatmulImplBase {
 public:
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr) { kfcheck::hook::init(tiling); }
  void SetSubBlockIdx(uint8_t index) {
    subBlock_ = index;
    kfcheck::hook::setSubBlock(index);
  }
  uint8_t GetSubBlockIdx() const { return subBlock_; }

  void SetOrgShape(int m, int n, int k) { kfcheck::hook::setOrgShape(m, n, k, k, n); }
  void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) { kfcheck::hook::setOrgShape(m, n, ka, kb, kc); }
  void SetSingleShape(int m, int n, int k) { kfcheck::hook::setTail(m, n, k); }
  void SetTail(int m = -1, int n = -1, int k = -1) { kfcheck::hook::setTail(m, n, k); }
  void SetHF32(bool enabled = false, int32_t mode = 0) { kfcheck::hook::setHf32(enabled, mode); }
  void ClearBias() { kfcheck::hook::clearBias(); }
  void DisableBias() { kfcheck::hook::clearBias(); }
  void SetQuantScalar(uint64_t word) { kfcheck::hook::setQuantScalar(word); }
  void SetQuantVector(const GlobalTensor<uint64_t>& words) { kfcheck::hook::setQuantVector(words.view()); }
  void SetBatchNum(int32_t a, int32_t b) { kfcheck::hook::setBatchCounts(a, b); }
  void SetSelfDefineData(uint64_t value) { kfcheck::hook::setSelfDefineData(value); }
  void SetUserDefInfo(uint64_t value) { kfcheck::hook::setUserDefInfo(value); }
  void End() { kfcheck::hook::end(); }

  template <bool Sync = true>
  bool Iterate(bool partialSum = false) {
    return kfcheck::hook::iterate(partialSum);
  }

  template <template <class> class Tensor, class T>
  void SetTensorA(const Tensor<T>& tensor, bool transposed = false) {
    kfcheck::hook::setTensor(kfcheck::hook::Input::A, tensor.view(), transposed);
  }
  template <template <class> class Tensor, class T>
  void SetTensorB(const Tensor<T>& tensor, bool transposed = false) {
    kfcheck::hook::setTensor(kfcheck::hook::Input::B, tensor.view(), transposed);
  }
  template <class T>
  requires(sizeof(T) <= sizeof(uint32_t)) void SetTensorA(T scalar) {
    kfcheck::hook::setScalar(kfcheck::hook::Input::A, bitsOf(scalar));
  }
  template <class T>
  requires(sizeof(T) <= sizeof(uint32_t)) void SetTensorB(T scalar) {
    kfcheck::hook::setScalar(kfcheck::hook::Input::B, bitsOf(scalar));
  }
  template <class Tensor>
  void SetBias(const Tensor& tensor) {
    kfcheck::hook::setBias(tensor.view());
  }

  template <bool Sync = true, class Tensor>
  void GetTensorC(const Tensor& tensor, uint8_t atomic = 0, bool sequential = false) {
    kfcheck::hook::getTensorC(tensor.view(), atomic, sequential);
  }
  template <class Tensor>
  void IterateBatch(const Tensor& tensor, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA = 0,
                    uint32_t strideB = 0, uint32_t strideC = 0) {
    kfcheck::hook::iterateBatch(tensor.view(), partialSum, atomic, sequential, strideA, strideB, strideC);
  }

 private:
  template <class T>
  static uint64_t bitsOf(T scalar) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &scalar, sizeof scalar);
    return bits;
  }

  uint8_t subBlock_ = 0;
};

template <class A, class B, class C, class Bias, const MatmulConfig& Config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<nullptr, nullptr, nullptr>>
class MatmulImpl : public MatmulImplBase {
 public:
  MatmulImpl() { kfcheck::hook::instantiatedWith(kOperands, 4); }

 private:
  static constexpr kfcheck::hook::OperandTraits kOperands[] = {kfcheckTraits<A>, kfcheckTraits<B>, kfcheckTraits<C>,
                                                               kfcheckTraits<Bias>};
};

}  // namespace AscendC

KFCHECK_SHIM_END
