// The methods of MatmulImpl that a service calls. They forward to kfcheck's one engine.
//
// TPipe and TCubeTiling are declared before this, and so is kfcheckView(), which describes a tensor.
#pragma once

#include "harness/foreign/device/hooks.h"

namespace AscendC {

template <class Operand>
constexpr kfcheck::hook::OperandTraits kfcheckTraits{sizeof(typename Operand::T), static_cast<uint8_t>(Operand::format),
                                                     static_cast<uint8_t>(Operand::layout), Operand::isTrans,
                                                     Operand::ibShare};

/// What does not depend on an object's types, so that it is compiled once.
class EngineFacade {
 public:
  void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr) {
    kfcheck::hook::init(reinterpret_cast<const kfcheck::Tiling*>(tiling));
  }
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
  template <class Tensor>
  void SetQuantVector(const Tensor& words) {
    kfcheck::hook::setQuantVector(kfcheckView(words));
  }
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
    kfcheck::hook::setTensor(kfcheck::hook::Input::A, kfcheckView(tensor), transposed);
  }
  template <template <class> class Tensor, class T>
  void SetTensorB(const Tensor<T>& tensor, bool transposed = false) {
    kfcheck::hook::setTensor(kfcheck::hook::Input::B, kfcheckView(tensor), transposed);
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
  void SetTensorScaleA(const Tensor& tensor, bool transposed = false) {
    kfcheck::hook::setTensor(kfcheck::hook::Input::ScaleA, kfcheckView(tensor), transposed);
  }
  template <class Tensor>
  void SetTensorScaleB(const Tensor& tensor, bool transposed = true) {
    kfcheck::hook::setTensor(kfcheck::hook::Input::ScaleB, kfcheckView(tensor), transposed);
  }
  template <class Tensor>
  void SetBias(const Tensor& tensor) {
    kfcheck::hook::setBias(kfcheckView(tensor));
  }

  template <bool Sync = true, class Tensor>
  void GetTensorC(const Tensor& tensor, uint8_t atomic = 0, bool sequential = false) {
    kfcheck::hook::getTensorC(kfcheckView(tensor), atomic, sequential);
  }
  template <bool Sync = true, class Tensor>
  void IterateAll(const Tensor& tensor, uint8_t atomic = 0, bool sequential = false, bool /*signals*/ = false,
                  bool fake = false) {
    if (!fake) {
      kfcheck::hook::iterateAll(kfcheckView(tensor), atomic, sequential);
    }
  }
  template <class Tensor>
  void IterateBatch(const Tensor& tensor, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA = 0,
                    uint32_t strideB = 0, uint32_t strideC = 0) {
    kfcheck::hook::iterateBatch(kfcheckView(tensor), partialSum, atomic, sequential, strideA, strideB, strideC);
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

}  // namespace AscendC
