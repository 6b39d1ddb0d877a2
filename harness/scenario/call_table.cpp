#include "harness/scenario/call_table.h"

namespace kfcheck {
namespace {

using ParamKind = ParamSpec::Kind;
using Fallback = std::optional<int64_t>;

ParamSpec flag(Param param, std::string_view name, Fallback fallback = 0) {
  return {param, name, ParamKind::Flag, fallback, 0, 1};
}
ParamSpec extent(Param param, std::string_view name, Fallback fallback = {}) {
  return {param, name, ParamKind::Integer, fallback, INT32_MIN, INT32_MAX};
}
ParamSpec count(Param param, std::string_view name, Fallback fallback = {}, int64_t max = INT32_MAX) {
  return {param, name, ParamKind::Integer, fallback, 0, max};
}
ParamSpec count16(Param param, std::string_view name, Fallback fallback = {}) {
  return count(param, name, fallback, UINT16_MAX);
}
ParamSpec word(std::string_view name, ParamKind kind = ParamKind::Word) {
  return {Param::Value, name, kind, {}, INT64_MIN, INT64_MAX};
}

std::vector<ParamSpec> batchParams(std::vector<ParamSpec> first) {
  using enum Param;
  first.insert(first.end(),
               {count(BatchA, "batchA"), count(BatchB, "batchB"), flag(Sequential, "enSequentialWrite"),
                count(StrideA, "matrixStrideA", 0, UINT32_MAX), count(StrideB, "matrixStrideB", 0, UINT32_MAX),
                count(StrideC, "matrixStrideC", 0, UINT32_MAX), flag(PartialSum, "enPartialSum"),
                count(Atomic, "enAtomic", 0, UINT8_MAX)});
  return first;
}

std::vector<CallSpec> buildTable() {
  using enum Param;
  const ParamSpec sync = flag(Sync, "sync", 1);
  const ParamSpec atomic = count(Atomic, "enAtomic", 0, UINT8_MAX);
  const ParamSpec sequential = flag(Sequential, "enSequentialWrite");
  const ParamSpec transposeA = flag(Transpose, "isTransposeA");
  const ParamSpec transposeB = flag(Transpose, "isTransposeB");
  const ParamSpec convFunction = count(Id, "function", 0, 3);
  const std::vector<ParamSpec> batchModes{sync, flag(Wait, "waitIterateBatch")};
  const std::vector<ParamSpec> batchFetch{count(BatchA, "batchA"), count(BatchB, "batchB"), sequential};
  const auto operand = [](Role role) { return TensorSlot{"t", role, {}}; };
  const auto gm = [](Role role) { return TensorSlot{"gm", role, Position::Gm}; };
  const auto ub = [](Role role) { return TensorSlot{"ub", role, Position::Ub}; };
  const std::vector<TensorSlot> copy{{"dst", {}, {}}, {"src", {}, {}}};
  const ParamSpec flagMode = count(Mode, "modeId", 1, 4);
  const ParamSpec pipe{Mode, "pipe", ParamKind::Pipe, {}, 0, INT32_MAX};
  const ParamSpec event{Mode, "event", ParamKind::Event, {}, 0, INT32_MAX};
  const TensorSlot any{"t", {}, {}};

  return {
      {Op::Init, "Init"},
      {Op::SetOrgShapeMnk, "SetOrgShape", {}, {extent(M, "orgM"), extent(N, "orgN"), extent(K, "orgK")}},
      {Op::SetOrgShape,
       "SetOrgShape",
       {},
       {extent(M, "orgM"), extent(N, "orgN"), extent(K, "orgKa"), extent(Kb, "orgKb"), extent(Kc, "orgKc", 0)}},
      {Op::SetSingleShape, "SetSingleShape", {}, {extent(M, "singleM"), extent(N, "singleN"), extent(K, "singleK")}},
      {Op::SetTail, "SetTail", {}, {extent(M, "tailM", -1), extent(N, "tailN", -1), extent(K, "tailK", -1)}},
      {Op::SetTensorA, "SetTensorA", {operand(Role::A)}, {transposeA}},
      {Op::SetTensorB, "SetTensorB", {operand(Role::B)}, {transposeB}},
      {Op::SetScalarA, "SetTensorA", {}, {word("aScalar", ParamKind::Real)}},
      {Op::SetScalarB, "SetTensorB", {}, {word("bScalar", ParamKind::Real)}},
      {Op::SetTensorAWithCopy, "SetTensorAWithCopy", {gm(Role::A), ub(Role::A)}, {transposeA}},
      {Op::SetTensorBWithCopy, "SetTensorBWithCopy", {gm(Role::B), ub(Role::B)}, {transposeB}},
      {Op::SetTensorScaleA, "SetTensorScaleA", {operand(Role::ScaleA)}, {flag(Transpose, "isTransposeScaleA")}},
      {Op::SetTensorScaleB, "SetTensorScaleB", {operand(Role::ScaleB)}, {flag(Transpose, "isTransposeScaleB", 1)}},
      {Op::SetBias, "SetBias", {operand(Role::Bias)}},
      {.op = Op::DisableBias, .name = "DisableBias", .alias = "ClearBias"},
      {Op::SetQuantScalar, "SetQuantScalar", {}, {word("quantScalar")}},
      {Op::SetQuantVector, "SetQuantVector", {operand(Role::Quant)}},
      {Op::SetHf32, "SetHF32", {}, {flag(Enable, "enableHF32"), count(Mode, "transMode", 0, 1)}},
      {Op::SetSelfDefineData, "SetSelfDefineData", {}, {word("dataPtr")}},
      {Op::SetUserDefInfo, "SetUserDefInfo", {}, {word("tilingPtr")}},
      {Op::SetWorkspace, "SetWorkspace", {{"t", Role::C, Position::Gm}}, {count(Count, "size", 0, INT64_MAX)}},
      {Op::SetLocalWorkspace, "SetLocalWorkspace", {{"t", {}, Position::Ub, ElementType::Uint8}}},
      {Op::Iterate, "Iterate", {}, {flag(PartialSum, "enPartialSum")}, {sync}},
      {Op::IterateAll,
       "IterateAll",
       {operand(Role::C)},
       {atomic, sequential, flag(Wait, "waitIterateAll"), flag(Fake, "fakeMsg")},
       {sync}},
      {Op::WaitIterateAll, "WaitIterateAll"},
      {Op::GetTensorC,
       "GetTensorC",
       {operand(Role::C)},
       {atomic, sequential, count16(Rows, "height", 0), count16(Length, "width", 0), count16(SourceStride, "srcGap", 0),
        count16(DestinationStride, "dstGap", 0)},
       {sync, flag(Pad, "doPad")}},
      {Op::GetTensorCAndCopy, "GetTensorC", {gm(Role::C), ub(Role::C)}, {atomic, sequential}, {sync}},
      {Op::GetTensorCInWorkspace, "GetTensorC", {}, {atomic, sequential}, {sync}},
      {Op::AsyncGetTensorC, "AsyncGetTensorC", {{"t", Role::C, Position::Ub}}},
      {Op::WaitGetTensorC, "WaitGetTensorC"},
      {Op::End, "End"},
      {Op::IterateBatch, "IterateBatch", {operand(Role::C)}, batchParams({}), batchModes},
      {Op::IterateNBatch, "IterateNBatch", {}, batchParams({count(BatchLoop, "batchLoop")}), batchModes},
      {Op::WaitIterateBatch, "WaitIterateBatch"},
      {Op::GetBatchTensorC, "GetBatchTensorC", {ub(Role::C)}, batchFetch, {sync}, {}, "GetBatchC"},
      {Op::GetBatchTensorCInWorkspace, "GetBatchTensorC", {}, batchFetch, {sync}, {}, "GetBatchC"},
      {Op::Conv3DForward, "Conv3DForward", {}, {convFunction}},
      {Op::Conv3DBackpropInput, "Conv3DBackpropInput", {}, {convFunction}},
      {Op::Conv3DBackpropFilter, "Conv3DBackpropFilter", {}, {convFunction}},
      {Op::Read, "Read", {any}, {count(Count, "count", 0)}},
      {Op::Write, "Write", {any}, {count(Count, "count", 0)}},
      {Op::DataCopy, "DataCopy", copy, {count(Count, "count", 0)}},
      {Op::DataCopyBlocks,
       "DataCopy",
       copy,
       {count16(Count, "blockCount", 1), count16(Length, "blockLen"), count16(SourceStride, "srcStride", 0),
        count16(DestinationStride, "dstStride", 0)},
       {},
       "DataCopyParams"},
      {Op::DataCopyNdToNz,
       "DataCopy",
       copy,
       {count16(Count, "ndNum", 1), count16(Rows, "nValue"), count16(Length, "dValue"),
        count16(SourceStride, "srcNdMatrixStride", 0), count16(SourcePitch, "srcDValue"),
        count16(BlockStride, "dstNzC0Stride"), count16(RowStride, "dstNzNStride", 1),
        count16(DestinationStride, "dstNzMatrixStride", 0)},
       {},
       "Nd2NzParams"},
      {Op::CrossCoreSetFlag, "CrossCoreSetFlag", {}, {count16(Id, "id")}, {flagMode}},
      {Op::CrossCoreWaitFlag, "CrossCoreWaitFlag", {}, {count16(Id, "id")}, {flagMode}},
      {Op::SyncAll, "SyncAll", {}, {}, {flag(Mode, "isAIVOnly", 1)}},
      {Op::PipeBarrier, "PipeBarrier", {}, {}, {pipe}},
      {Op::SetFlag, "SetFlag", {}, {extent(Id, "eventID")}, {event}},
      {Op::WaitFlag, "WaitFlag", {}, {extent(Id, "eventID")}, {event}},
      {Op::PostRaw, "PostRaw", {}, {count16(Id, "function"), count(Instance, "instance", 0, UINT8_MAX)}},
  };
}

}  // namespace

std::span<const CallSpec> callTable() {
  static const std::vector<CallSpec> table = buildTable();
  return table;
}

}  // namespace kfcheck
