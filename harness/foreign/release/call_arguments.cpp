#include "harness/foreign/release/call_arguments.h"

#include <algorithm>
#include <bit>

#include "harness/foreign/runtime/accesses.h"
#include "harness/reference/elements.h"
#include "harness/sim/arena.h"

namespace kfcheck {

std::optional<table::ClientCall::Method> clientMethodOf(Op op) {
#define KFCHECK_SAME_NAME(name) std::pair(Op::name, table::ClientCall::Method::name)
  static constexpr std::array kMethods{KFCHECK_SAME_NAME(Init),
                                       KFCHECK_SAME_NAME(SetOrgShapeMnk),
                                       KFCHECK_SAME_NAME(SetOrgShape),
                                       KFCHECK_SAME_NAME(SetSingleShape),
                                       KFCHECK_SAME_NAME(SetTail),
                                       KFCHECK_SAME_NAME(SetTensorA),
                                       KFCHECK_SAME_NAME(SetTensorB),
                                       KFCHECK_SAME_NAME(SetScalarA),
                                       KFCHECK_SAME_NAME(SetScalarB),
                                       KFCHECK_SAME_NAME(SetTensorAWithCopy),
                                       KFCHECK_SAME_NAME(SetTensorBWithCopy),
                                       KFCHECK_SAME_NAME(SetTensorScaleA),
                                       KFCHECK_SAME_NAME(SetTensorScaleB),
                                       KFCHECK_SAME_NAME(SetBias),
                                       KFCHECK_SAME_NAME(DisableBias),
                                       KFCHECK_SAME_NAME(SetQuantScalar),
                                       KFCHECK_SAME_NAME(SetQuantVector),
                                       KFCHECK_SAME_NAME(SetHf32),
                                       KFCHECK_SAME_NAME(SetSelfDefineData),
                                       KFCHECK_SAME_NAME(SetUserDefInfo),
                                       KFCHECK_SAME_NAME(SetWorkspace),
                                       KFCHECK_SAME_NAME(SetLocalWorkspace),
                                       KFCHECK_SAME_NAME(Iterate),
                                       KFCHECK_SAME_NAME(IterateAll),
                                       KFCHECK_SAME_NAME(WaitIterateAll),
                                       KFCHECK_SAME_NAME(GetTensorC),
                                       KFCHECK_SAME_NAME(GetTensorCAndCopy),
                                       KFCHECK_SAME_NAME(GetTensorCInWorkspace),
                                       KFCHECK_SAME_NAME(AsyncGetTensorC),
                                       KFCHECK_SAME_NAME(WaitGetTensorC),
                                       KFCHECK_SAME_NAME(End),
                                       KFCHECK_SAME_NAME(IterateBatch),
                                       KFCHECK_SAME_NAME(IterateNBatch),
                                       KFCHECK_SAME_NAME(WaitIterateBatch),
                                       KFCHECK_SAME_NAME(GetBatchTensorC),
                                       KFCHECK_SAME_NAME(GetBatchTensorCInWorkspace)};
#undef KFCHECK_SAME_NAME
  const auto* found =
      std::find_if(kMethods.begin(), kMethods.end(), [&](const auto& entry) { return entry.first == op; });
  return found != kMethods.end() ? std::optional(found->second) : std::nullopt;
}

table::TensorArgument CallArguments::argumentFor(const Tensor& tensor) const {
  using Memory = table::TensorArgument::Memory;
  table::TensorArgument argument{Memory::Gm, wireAddress(watched_.machine, tensor),
                                 static_cast<uint64_t>(tensor.elements), static_cast<uint32_t>(tensor.range().bytes)};
  if (tensor.position == Position::Ub) {
    argument.memory = Memory::Ub;
    argument.address = kUbTensorsOffset + (tensor.address - Arena::kUbTensors.begin);
    // TPipe hands out whole blocks.
    argument.bytes = roundUp<uint32_t>(argument.bytes, kCopyBlockBytes);
  } else if (tensor.position == Position::Tscm) {
    argument.memory = Memory::L1;
    argument.queueFlag = queueFlagOf(argument.address);
  }
  return argument;
}

table::ClientCall CallArguments::argumentsOf(const Call& call, const CallTensors& tensors) {
  const ObjectDecl& declared = watched_.scenario.object(call.object);
  table::ClientCall arguments{.method = *clientMethodOf(call.op),
                              .tensors = {argumentFor(tensors[0]), argumentFor(tensors[1])},
                              .word = call.word(),
                              .m = call.int32(Param::M),
                              .n = call.int32(Param::N),
                              .k = call.int32(Param::K),
                              .kb = call.int32(Param::Kb),
                              .kc = call.int32(Param::Kc),
                              .mode = call.int32(Param::Mode),
                              .loops = call.uint32(Param::BatchLoop),
                              .batchA = call.uint32(Param::BatchA),
                              .batchB = call.uint32(Param::BatchB),
                              .strideA = call.uint32(Param::StrideA),
                              .strideB = call.uint32(Param::StrideB),
                              .strideC = call.uint32(Param::StrideC),
                              .height = call.uint32(Param::Rows),
                              .width = call.uint32(Param::Length),
                              .sourceGap = call.uint32(Param::SourceStride),
                              .destinationGap = call.uint32(Param::DestinationStride),
                              .atomic = static_cast<uint8_t>(call[Param::Atomic]),
                              .sync = call.flag(Param::Sync),
                              .wait = call.flag(Param::Wait),
                              .sequential = call.flag(Param::Sequential),
                              .partialSum = call.flag(Param::PartialSum),
                              .fake = call.flag(Param::Fake),
                              .transpose = call.flag(Param::Transpose),
                              .enable = call.flag(Param::Enable),
                              .pad = call.flag(Param::Pad)};
  if (call.op == Op::SetScalarA || call.op == Op::SetScalarB) {
    arguments.word = static_cast<uint64_t>(encode(declared.signature.a.element, std::bit_cast<double>(call.word())));
  } else if (call.op == Op::Init) {
    Tiling*& tiling = lastInit_[ordinal(call.object)];
    tiling = tiling != nullptr ? tiling : memory_.lend({});
    *tiling = call.tiling(declared);
    arguments.tiling = tiling;
  }
  return arguments;
}

}  // namespace kfcheck
