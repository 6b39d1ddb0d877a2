// The element types and tensor views that matmul_server.h expects.
#pragma once

#include <cstring>

#include "harness/foreign/headers/shim/basics.h"

// The service moves elements about, and never computes with them.
struct half {
  uint16_t bits;
};
struct bfloat16_t {
  uint16_t bits;
};

namespace AscendC {

/// Two share a byte, although its size is 1.
struct int4b_t {
  uint8_t bits;
};

template <class Left, class Right>
struct IsSameType {
  static constexpr bool value = __is_same(Left, Right);
};

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

/// Its fields are wide, because the service makes an L1 view of every output, used or not.
struct TBuffAddr {
  uint64_t dataLen;
  uint64_t bufferAddr;
  uint8_t logicPos;
  uint8_t* absAddr;
};

constexpr uint32_t ConstCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }

template <class T>
constexpr uint64_t kfcheckBytes(uint64_t elements) {
  return __is_same(T, int4b_t) ? elements / 2 : elements * sizeof(T);
}

template <class T>
class GlobalTensor {
 public:
  void SetGlobalBuffer(T* buffer, uint64_t elements = 0) {
    address_ = reinterpret_cast<uint64_t>(buffer);
    elements_ = elements;
  }
  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.address_ = address_ + kfcheckBytes<T>(offset);
    rest.elements_ = elements_ - offset;
    return rest;
  }
  T* GetPhyAddr(uint64_t offset = 0) const { return reinterpret_cast<T*>(address_ + kfcheckBytes<T>(offset)); }
  uint64_t GetSize() const { return elements_; }
  T GetValue(uint64_t index) const { return *GetPhyAddr(index); }
  void SetValue(uint64_t index, T value) { *GetPhyAddr(index) = value; }

  kfcheck::hook::View view() const { return {address_, kfcheckBytes<T>(elements_), 0, false, false}; }

 private:
  uint64_t address_ = 0;
  uint64_t elements_ = 0;
};

template <class T>
class LocalTensor {
 public:
  void SetAddr(const TBuffAddr& address) { address_ = address; }
  /// The length stays that of the whole view, which is the one that the service chose.
  LocalTensor operator[](uint64_t offset) const {
    LocalTensor rest = *this;
    rest.address_.bufferAddr += kfcheckBytes<T>(offset);
    rest.address_.absAddr += kfcheckBytes<T>(offset);
    return rest;
  }

  kfcheck::hook::View view() const {
    return {address_.bufferAddr, address_.dataLen, reinterpret_cast<uint64_t>(address_.absAddr), true,
            PhyPosIsL1(static_cast<TPosition>(address_.logicPos))};
  }

 private:
  TBuffAddr address_{};
};

template <class Tensor>
kfcheck::hook::View kfcheckView(const Tensor& tensor) {
  return tensor.view();
}

template <class T, CacheLine Lines, DcciDst Destination = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  if constexpr (Destination != DcciDst::CACHELINE_UB && Lines == CacheLine::ENTIRE_DATA_CACHE) {
    kfcheck::hook::dcciAll();
  } else if constexpr (Destination != DcciDst::CACHELINE_UB) {
    kfcheck::hook::dcci(tensor.GetPhyAddr());
  }
}

}  // namespace AscendC
