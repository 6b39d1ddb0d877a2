#include "model/service/l1_copy.h"

#include <algorithm>

namespace kfcheck {
namespace {

// Chip 2201 has 16 bits for each parameter.
constexpr uint32_t kLargestParameter = 0xFFFF;

}  // namespace

bool L1Copy::run(const BlockCopy& copy, uint32_t /*elementBytes*/) {
  if (std::max({copy.blockCount, copy.blockLen, copy.srcStride, copy.dstStride}) > kLargestParameter) {
    return false;
  }
  if (copy.blockCount == 0 || copy.blockLen == 0) {
    return true;
  }
  const uint64_t burst = copy.blockLen * kCopyBlockBytes;
  const uint64_t fromPitch = burst + copy.srcStride * kCopyBlockBytes;
  const uint64_t toPitch = burst + copy.dstStride * kCopyBlockBytes;
  if (!begin((copy.blockCount - 1) * fromPitch + burst, (copy.blockCount - 1) * toPitch + burst)) {
    return false;
  }
  for (uint64_t i = 0; i < copy.blockCount; ++i) {
    move(i * fromPitch, burst, i * toPitch, burst);
  }
  return true;
}

bool L1Copy::run(const NdToNzCopy& copy, uint32_t elementBytes) {
  const uint64_t rowBytes = uint64_t{copy.dValue} * elementBytes;
  const uint64_t blocks = ceilDiv(rowBytes, kCopyBlockBytes);
  if (std::max({copy.ndNum, copy.nValue, copy.dValue, copy.dstNzC0Stride, copy.dstNzNStride}) > kLargestParameter ||
      elementBytes > 4 || uint64_t{copy.ndNum} * copy.nValue * blocks > machine_.map().l1.bytes / kCopyBlockBytes) {
    return false;
  }
  if (copy.ndNum == 0 || copy.nValue == 0 || blocks == 0) {
    return true;
  }
  const auto from = [&](uint64_t matrix, uint64_t row) {
    return (matrix * copy.srcNdMatrixStride + row * copy.srcDValue) * elementBytes;
  };
  const auto to = [&](uint64_t matrix, uint64_t row, uint64_t block) {
    return matrix * copy.dstNzMatrixStride * elementBytes +
           (block * copy.dstNzC0Stride + row * copy.dstNzNStride) * kCopyBlockBytes;
  };
  if (!begin(from(copy.ndNum - 1, copy.nValue - 1) + rowBytes,
             to(copy.ndNum - 1, copy.nValue - 1, blocks - 1) + kCopyBlockBytes)) {
    return false;
  }
  for (uint64_t matrix = 0; matrix < copy.ndNum; ++matrix) {
    for (uint64_t row = 0; row < copy.nValue; ++row) {
      for (uint64_t block = 0; block < blocks; ++block) {
        const uint64_t skipped = block * kCopyBlockBytes;
        move(from(matrix, row) + skipped, std::min(kCopyBlockBytes, rowBytes - skipped), to(matrix, row, block),
             kCopyBlockBytes);
      }
    }
  }
  return true;
}

bool L1Copy::begin(uint64_t sourceBytes, uint64_t destinationBytes) {
  if (!machine_.map().isGlobal({from_, sourceBytes}) || !machine_.map().l1.contains({to_, destinationBytes})) {
    return false;
  }
  aic_.yield();
  signals_.copyingToL1({from_, sourceBytes}, Access::Load);
  signals_.copyingToL1({to_, destinationBytes}, Access::Store);
  return true;
}

void L1Copy::move(uint64_t fromOffset, uint64_t fromBytes, uint64_t toOffset, uint64_t toBytes) {
  const auto source = machine_.memory().read({from_ + fromOffset, fromBytes});
  const auto destination = machine_.memory().modify({to_ + toOffset, toBytes}, {.core = CoreId::Aic, .byDma = true});
  std::fill(std::copy(source.begin(), source.end(), destination.begin()), destination.end(), std::byte{0});
}

}  // namespace kfcheck
