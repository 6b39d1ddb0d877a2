#include "harness/reference/copies.h"

namespace kfcheck {
namespace {

int64_t elementsIn(ElementType type, uint64_t bytes) { return ceilDiv(8 * static_cast<int64_t>(bytes), bitsOf(type)); }

}  // namespace

BlockCopy blockCopyOf(const Call& call) {
  return {call.uint32(Param::Count), call.uint32(Param::Length), call.uint32(Param::SourceStride),
          call.uint32(Param::DestinationStride)};
}

NdToNzCopy ndToNzCopyOf(const Call& call) {
  return {call.uint32(Param::Count),       call.uint32(Param::Rows),
          call.uint32(Param::Length),      call.uint32(Param::SourceStride),
          call.uint32(Param::SourcePitch), call.uint32(Param::BlockStride),
          call.uint32(Param::RowStride),   call.uint32(Param::DestinationStride)};
}

int64_t CopyShape::bursts() const {
  if (call_.op == Op::DataCopyBlocks) {
    return call_[Param::Length] == 0 ? 0 : call_[Param::Count];
  }
  if (call_.op == Op::DataCopyNdToNz) {
    return call_[Param::Count] * call_[Param::Rows] * ceilDiv(call_[Param::Length], elementsPerBlock(type_));
  }
  return elements_ > 0 ? 1 : 0;
}

Burst CopyShape::burst(int64_t index) const {
  if (call_.op == Op::DataCopyBlocks) {
    const BlockCopy copy = blockCopyOf(call_);
    const uint64_t blocksIn = static_cast<uint64_t>(index) * kCopyBlockBytes;
    return {blocksIn * (copy.blockLen + copy.srcStride), blocksIn * (copy.blockLen + copy.dstStride),
            copy.blockLen * kCopyBlockBytes, 0};
  }
  if (call_.op != Op::DataCopyNdToNz) {
    return {0, 0, bytesOf(type_, elements_), 0};
  }
  const NdToNzCopy copy = ndToNzCopyOf(call_);
  const int64_t c0 = elementsPerBlock(type_);
  const int64_t blocks = ceilDiv<int64_t>(copy.dValue, c0);
  const int64_t block = index % blocks;
  const int64_t row = index / blocks % copy.nValue;
  const int64_t matrix = index / blocks / copy.nValue;
  const uint64_t bytes = bytesOf(type_, std::min(c0, copy.dValue - block * c0));
  return {bytesOf(type_, matrix * copy.srcNdMatrixStride + row * copy.srcDValue + block * c0),
          bytesOf(type_, matrix * copy.dstNzMatrixStride + (block * copy.dstNzC0Stride + row * copy.dstNzNStride) * c0),
          bytes, kCopyBlockBytes - bytes};
}

int64_t CopyShape::sourceElements() const {
  const Burst last = bursts() == 0 ? Burst{} : burst(bursts() - 1);
  return elementsIn(type_, last.from + last.bytes);
}

int64_t CopyShape::destinationElements() const {
  const Burst last = bursts() == 0 ? Burst{} : burst(bursts() - 1);
  return elementsIn(type_, last.to + last.bytes + last.zeros);
}

}  // namespace kfcheck
