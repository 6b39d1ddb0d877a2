// The bodies of the two requests to copy from GM into L1. Both fit in a message's first cache line.
#pragma once

#include <cstdint>

namespace kfcheck {

/// Bursts of 32-byte blocks. A stride is the gap between two bursts, in blocks.
struct BlockCopy {
  uint32_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
};

/// `ndNum` row-major matrices of `nValue` rows and `dValue` columns, to be stored as NZ.
struct NdToNzCopy {
  uint32_t ndNum = 1;
  uint32_t nValue = 0;
  uint32_t dValue = 0;
  // In elements.
  uint32_t srcNdMatrixStride = 0;
  uint32_t srcDValue = 0;
  // In 32-byte blocks: between column blocks, and between rows.
  uint32_t dstNzC0Stride = 0;
  uint32_t dstNzNStride = 1;
  // In elements.
  uint32_t dstNzMatrixStride = 0;
};

template <class Copy>
struct ScmBody {
  uint64_t l1Offset = 0;
  uint64_t source = 0;
  uint32_t elementBytes = 1;
  Copy copy;
};

}  // namespace kfcheck
