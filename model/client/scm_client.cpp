#include "model/client/scm_client.h"

#include <cstring>
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {
namespace {

struct SourceBytes {
  /// From the first byte that the copy reads to the last.
  uint64_t spanned;
  /// What the shipped client reserves for a source in UB (Q13).
  uint64_t reservedAsShipped;
};

template <class Copy>
void post(ClientEndpoint& endpoint, Function function, const Tensor& destination, const Tensor& source,
          const Copy& copy, SourceBytes bytes) {
  Message message(endpoint.transport().wire());
  message.setMark(Mark::None);
  ScmBody<Copy> body{endpoint.wireAddress(destination), source.address.value,
                     static_cast<uint32_t>(bytesOf(source.type, 1)), copy};
  if (source.position == Position::Ub) {
    const uint64_t wanted = endpoint.shipped() ? bytes.reservedAsShipped : bytes.spanned;
    const StagedBlock block = endpoint.reserve(std::max(kCopyBlockBytes, roundUp(wanted, kCopyBlockBytes)));
    if (block.range.bytes < bytes.spanned) {
      endpoint.noteQuirk(Quirk::CopyReservesTooLittle);
    }
    const std::span<const std::byte> contents = endpoint.contents(source);
    endpoint.push(block.range.begin, contents.first(std::min<uint64_t>(bytes.spanned, contents.size())));
    endpoint.write(message, Field::Mark, static_cast<uint64_t>(block.mark));
    body.source = block.range.begin.value;
  }
  std::memcpy(message.payload(Payload::Raw).data(), &body, offsetof(ScmBody<Copy>, copy) + sizeof copy);
  endpoint.post(message, function, {});
  if (endpoint.usesSsbuf()) {
    endpoint.core().raiseFlag(PipeId::Mte3, pairFlag(ssbuf::kGmWrittenFlag, endpoint.core().id()));
  }
}

}  // namespace

void copyToTscm(ClientEndpoint& endpoint, const Tensor& destination, const Tensor& source, const BlockCopy& copy) {
  const uint64_t data = uint64_t{copy.blockCount} * copy.blockLen * kCopyBlockBytes;
  const uint64_t gaps = copy.blockCount == 0 ? 0 : uint64_t{copy.blockCount - 1} * copy.srcStride * kCopyBlockBytes;
  post(endpoint, Function::CopyToL1, destination, source, copy, {data + gaps, data});
}

void copyToTscm(ClientEndpoint& endpoint, const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) {
  endpoint.expect(source.position != Position::Ub || copy.ndNum == 1, "a copy from UB converts one matrix");
  const auto last = [](uint32_t count, uint32_t stride) { return count == 0 ? 0 : int64_t{count - 1} * stride; };
  const int64_t elements = last(copy.ndNum, copy.srcNdMatrixStride) + last(copy.nValue, copy.srcDValue) + copy.dValue;
  post(endpoint, Function::CopyToL1AsNz, destination, source, copy,
       {bytesOf(source.type, elements), uint64_t{copy.nValue} * copy.dValue});
}

}  // namespace kfcheck
