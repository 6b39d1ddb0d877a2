// Every call that a scenario can make, with its parameters. The parser, the printer and the minimiser work from here.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/matmul/signature.h"

namespace kfcheck {

/// Overloads that take different arguments are different operations.
enum class Op : uint8_t {
  Init,
  SetOrgShapeMnk,
  SetOrgShape,
  SetSingleShape,
  SetTail,
  SetTensorA,
  SetTensorB,
  SetScalarA,
  SetScalarB,
  SetTensorAWithCopy,
  SetTensorBWithCopy,
  SetTensorScaleA,
  SetTensorScaleB,
  SetBias,
  DisableBias,
  SetQuantScalar,
  SetQuantVector,
  SetHf32,
  SetSelfDefineData,
  SetUserDefInfo,
  SetWorkspace,
  SetLocalWorkspace,
  Iterate,
  IterateAll,
  WaitIterateAll,
  GetTensorC,
  GetTensorCAndCopy,
  GetTensorCInWorkspace,
  AsyncGetTensorC,
  WaitGetTensorC,
  End,
  IterateBatch,
  IterateNBatch,
  WaitIterateBatch,
  GetBatchTensorC,
  GetBatchTensorCInWorkspace,
  Conv3DForward,
  Conv3DBackpropInput,
  Conv3DBackpropFilter,
  Read,
  Write,
  DataCopy,
  DataCopyBlocks,
  DataCopyNdToNz,
  CrossCoreSetFlag,
  CrossCoreWaitFlag,
  SyncAll,
  PipeBarrier,
  SetFlag,
  WaitFlag,
  PostRaw,
};
constexpr size_t kOpCount = ordinal(Op::PostRaw) + 1;

enum class CallKind : uint8_t {
  /// Changes what the object's next run computes.
  Setter,
  /// Starts a run of one product, or goes on with it.
  Run,
  BatchRun,
  TileFetch,
  BatchFetch,
  /// Waits for a request that signals when it is done.
  Wait,
  End,
  /// Posts a body that only the transport reads.
  Payload,
  /// Concerns the client alone.
  Local,
  /// Belongs to no object.
  Statement,
};

constexpr CallKind kindOf(Op op) {
  switch (op) {
    case Op::Init:
    case Op::SetOrgShapeMnk:
    case Op::SetOrgShape:
    case Op::SetSingleShape:
    case Op::SetTail:
    case Op::SetTensorA:
    case Op::SetTensorB:
    case Op::SetScalarA:
    case Op::SetScalarB:
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
    case Op::SetTensorScaleA:
    case Op::SetTensorScaleB:
    case Op::SetBias:
    case Op::DisableBias:
    case Op::SetQuantScalar:
    case Op::SetQuantVector:
    case Op::SetHf32:
    case Op::SetSelfDefineData:
    case Op::SetUserDefInfo:
    case Op::SetWorkspace:
      return CallKind::Setter;
    case Op::Iterate:
    case Op::IterateAll:
      return CallKind::Run;
    case Op::IterateBatch:
    case Op::IterateNBatch:
      return CallKind::BatchRun;
    case Op::GetTensorC:
    case Op::GetTensorCAndCopy:
    case Op::GetTensorCInWorkspace:
    case Op::AsyncGetTensorC:
      return CallKind::TileFetch;
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
      return CallKind::BatchFetch;
    case Op::WaitIterateAll:
    case Op::WaitIterateBatch:
      return CallKind::Wait;
    case Op::End:
      return CallKind::End;
    case Op::Conv3DForward:
    case Op::Conv3DBackpropInput:
    case Op::Conv3DBackpropFilter:
      return CallKind::Payload;
    case Op::SetLocalWorkspace:
    case Op::WaitGetTensorC:
      return CallKind::Local;
    case Op::Read:
    case Op::Write:
    case Op::DataCopy:
    case Op::DataCopyBlocks:
    case Op::DataCopyNdToNz:
    case Op::CrossCoreSetFlag:
    case Op::CrossCoreWaitFlag:
    case Op::SyncAll:
    case Op::PipeBarrier:
    case Op::SetFlag:
    case Op::WaitFlag:
    case Op::PostRaw:
      return CallKind::Statement;
  }
  __builtin_unreachable();
}

constexpr bool startsRun(Op op) { return kindOf(op) == CallKind::Run || kindOf(op) == CallKind::BatchRun; }
constexpr bool setsOrgShape(Op op) { return op == Op::SetOrgShape || op == Op::SetOrgShapeMnk; }
constexpr bool setsTail(Op op) { return op == Op::SetTail || op == Op::SetSingleShape; }
constexpr bool isSetWithCopy(Op op) { return op == Op::SetTensorAWithCopy || op == Op::SetTensorBWithCopy; }
constexpr bool setsScale(Op op) { return op == Op::SetTensorScaleA || op == Op::SetTensorScaleB; }
/// Any form of SetTensorA or SetTensorB.
constexpr bool setsInput(Op op) {
  return op == Op::SetTensorA || op == Op::SetTensorB || op == Op::SetScalarA || op == Op::SetScalarB ||
         isSetWithCopy(op);
}
/// Of the calls on an object.
constexpr bool existsInDualMaster(Op op) {
  return op == Op::IterateAll || op == Op::WaitIterateAll || op == Op::End ||
         (kindOf(op) == CallKind::Setter && op != Op::SetWorkspace && !isSetWithCopy(op) && !setsScale(op));
}
constexpr bool isDataCopy(Op op) { return op == Op::DataCopy || op == Op::DataCopyBlocks || op == Op::DataCopyNdToNz; }
constexpr bool isReadOrWrite(Op op) { return op == Op::Read || op == Op::Write; }

enum class Param : uint8_t {
  Sync,
  Wait,
  Atomic,
  Sequential,
  PartialSum,
  Fake,
  Transpose,
  Pad,
  M,
  N,
  K,
  Kb,
  Kc,
  /// A 64-bit word, or the bits of a double for a scalar operand.
  Value,
  Enable,
  Mode,
  Count,
  BatchLoop,
  BatchA,
  BatchB,
  StrideA,
  StrideB,
  StrideC,
  Id,
  Instance,
  Length,
  SourceStride,
  DestinationStride,
  Rows,
  SourcePitch,
  BlockStride,
  RowStride,
};
constexpr size_t kParamCount = ordinal(Param::RowStride) + 1;

struct ParamSpec {
  /// A Pipe holds a CorePipe, and an Event the code of a PipeEvent.
  enum class Kind : uint8_t { Flag, Integer, Word, Real, Pipe, Event };

  Param param;
  std::string_view name;
  Kind kind;
  /// None if the argument is required.
  std::optional<int64_t> fallback;
  int64_t min;
  int64_t max;
};

struct TensorSlot {
  std::string_view name;
  /// The operand whose type the tensor has.
  std::optional<Role> role;
  /// Where it lies, if not where that operand's type says.
  std::optional<Position> position;
  /// Its type, if it has no role and nothing else tells one.
  std::optional<ElementType> usualType;
};

struct CallSpec {
  Op op;
  std::string_view name;
  std::vector<TensorSlot> tensors;
  std::vector<ParamSpec> params;
  std::vector<ParamSpec> templateParams;
  /// The struct that holds the parameters, if one does.
  std::string_view paramStruct;
  std::string_view alias;

  [[nodiscard]] bool onObject() const { return kindOf(op) != CallKind::Statement; }
};

std::span<const CallSpec> callTable();
inline const CallSpec& specOf(Op op) { return callTable()[ordinal(op)]; }

}  // namespace kfcheck
