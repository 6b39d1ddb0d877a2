// The statements of a cube program, and the parameter structs that they take.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "harness/scenario/vocabulary.h"
#include "model/cube/buffer.h"

namespace kfcheck {

Words<DataType> words(DataType);
Words<Space> words(Space);

/// Those up to Watch are structs of kernel_struct_mm.h.
enum class CubeStruct : uint8_t {
  Load2d,
  Load2dV2,
  LoadMx,
  Transpose,
  TransposeV2,
  Load3dV1,
  Load3dV2,
  Load3dPro,
  Repeat,
  RepeatWithStride,
  Mmad,
  Fill,
  Image,
  Watch,
  Burst,
  NdToNz,
  Fixpipe,
  FixpipeV220,
  Aipp,
  Resets,
  Fmatrix,
  Count,
  Value,
  PadValue,
  Hf32,
  FixpipeConfig,
};
constexpr size_t kVendorStructCount = ordinal(CubeStruct::Watch) + 1;

/// The fields of a struct, in the order in which its `fields` visits them.
using FieldValues = std::array<int64_t, 24>;

template <class Params>
Params paramsFrom(const FieldValues& values) {
  Params params;
  size_t index = 0;
  Params::fields(params, [&](const char*, int64_t& field, int64_t, int64_t) { field = values[index++]; });
  return params;
}

struct CubeField {
  std::string_view name;
  int64_t fallback, lowest, highest;
  /// If only one chip's struct has it.
  std::optional<Chip> chip;

  /// Such a field is written as a number, and held as the bits of an element of the destination.
  [[nodiscard]] bool isElement() const { return name == "padValue" || name == "initValue"; }
};

struct CubeConstructor {
  /// The field of each argument. padList stands as its four elements.
  std::vector<size_t> fields;
  std::optional<Chip> chip;
};

struct CubeStructSpec {
  std::string_view name;
  std::vector<CubeField> fields;
  std::vector<CubeConstructor> constructors;
  /// If only one chip has it.
  std::optional<Chip> chip;

  [[nodiscard]] std::optional<size_t> find(std::string_view field) const;
  [[nodiscard]] FieldValues defaults() const;
};

std::span<const CubeStructSpec> cubeStructs();
inline const CubeStructSpec& specOf(CubeStruct kind) { return cubeStructs()[ordinal(kind)]; }

enum class CubeOp : uint8_t {
  Load2d,
  Load2dV2,
  LoadMx,
  Load3dV1,
  Load3dV2,
  Load3dPro,
  LoadWithStride,
  Transpose,
  TransposeV2,
  Mmad,
  MmadMx,
  Fill,
  LoadImage,
  Copy,
  CopyBursts,
  CopyToNz,
  Fixpipe,
  SetFmatrix,
  SetPadValue,
  SetBoundary,
  SetRepeat,
  SetRepeatWithStride,
  SetAipp,
  Watch,
  SetHf32,
  AtomicNone,
  AtomicAdd,
  AtomicMax,
  AtomicMin,
  Read,
  Write,
  FixpipeV220,
};

struct CubeOpSpec {
  std::string_view name;
  size_t fewestTensors, mostTensors;
  /// Arguments outside any struct are fields of the first of these that is not written as one.
  std::vector<CubeStruct> structs;
  /// Whether it is an instruction whose first tensor is its destination.
  bool writesTensor = false;
};

std::span<const CubeOpSpec> cubeOps();
inline const CubeOpSpec& specOf(CubeOp op) { return cubeOps()[ordinal(op)]; }
inline bool writesTensor(CubeOp op) { return specOf(op).writesTensor; }

}  // namespace kfcheck
