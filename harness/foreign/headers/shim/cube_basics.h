// What kernel_struct_mm.h and mem.h need from their neighbours.
#pragma once

#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>

#include "harness/foreign/headers/shim/position.h"

#define __aicore__

struct half {
  uint16_t bits;
};

enum class ArchType { ASCEND_V220, ASCEND_V200, ASCEND_M200 };

/// The sizes are those of the chip under test, whatever the tag.
template <ArchType>
struct HardwareInfo {
  static constexpr uint32_t ubSize = KFCHECK_UB_BYTES;
  static constexpr uint32_t l1Size = KFCHECK_L1_BYTES;
  static constexpr uint32_t l0ASize = KFCHECK_L0A_BYTES;
  static constexpr uint32_t l0BSize = KFCHECK_L0B_BYTES;
  static constexpr uint32_t l0CSize = KFCHECK_L0C_BYTES;
};

namespace AscendC {

constexpr int32_t PAD_SIZE = 4;

template <class T>
struct GetPadValueType {
  using Type = T;
};

template <class T>
struct LocalTensor {
  using PrimType = T;

  LocalTensor() = default;
  LocalTensor(TPosition where, uint32_t start, uint32_t elements)
      : position(where), address(start), bytes(elements * int64_t{sizeof(T)}) {}

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.address += offset * int64_t{sizeof(T)};
    rest.bytes -= offset * int64_t{sizeof(T)};
    return rest;
  }
  template <class Other>
  LocalTensor<Other> ReinterpretCast() const {
    LocalTensor<Other> same(position, 0, 0);
    same.address = address;
    same.bytes = bytes;
    return same;
  }

  TPosition position = TPosition::GM;
  int64_t address = 0;
  int64_t bytes = 0;
};

}  // namespace AscendC
