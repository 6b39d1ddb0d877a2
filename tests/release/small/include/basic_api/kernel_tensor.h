#pragma once

namespace AscendC {

enum class TPosition : uint8_t { GM, VECIN, TSCM, A1 };
enum class Hardware : uint8_t { GM, UB, L1 };
constexpr Hardware GetPhyType(TPosition position) { return static_cast<Hardware>(position); }

struct int4b_t {
  uint8_t bits;
};

template <class T>
class GlobalTensor {
 public:
  void SetGlobalBuffer(T* start, uint64_t elements) {
    start_ = start;
    elements_ = elements;
  }
  T* GetPhyAddr() const { return start_; }
  uint64_t GetSize() const { return elements_; }

 private:
  T* start_;
  uint64_t elements_;
};

using TBufHandle = uint8_t*;

struct TBuffAddr {
  uint32_t dataLen;
  uint32_t bufferAddr;
  uint8_t logicPos;
  TBufHandle bufferHandle;
};

template <class T>
struct LocalTensor {
  void SetAddr(const TBuffAddr& address) { address_ = address; }
  T* GetPhyAddr() const { return reinterpret_cast<T*>(uint64_t{address_.bufferAddr}); }
  bool IsInUb() const { return address_.logicPos == static_cast<uint8_t>(TPosition::VECIN); }

  TBuffAddr address_;
};

}  // namespace AscendC
