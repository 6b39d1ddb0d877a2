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
  SetBias,
  DisableBias,
  SetQuantScalar,
  SetQuantVector,
  SetHf32,
  SetSelfDefineData,
  SetUserDefInfo,
  SetWorkspace,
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
  // The rest belong to no object.
  Read,
  Write,
  DataCopy,
  DataCopyBlocks,
  DataCopyNdToNz,
  CrossCoreSetFlag,
  CrossCoreWaitFlag,
  SyncAll,
  PostRaw,
};
constexpr size_t kOpCount = ordinal(Op::PostRaw) + 1;

enum class Param : uint8_t {
  Sync,
  Wait,
  Atomic,
  Sequential,
  PartialSum,
  Fake,
  Transpose,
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
  enum class Kind : uint8_t { Flag, Integer, Word, Real };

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

  [[nodiscard]] bool onObject() const { return op < Op::Read; }
};

std::span<const CallSpec> callTable();
inline const CallSpec& specOf(Op op) { return callTable()[ordinal(op)]; }

}  // namespace kfcheck
