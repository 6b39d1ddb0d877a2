// The element types that cube instructions know. They are more than a Matmul object takes.
#pragma once

#include "model/machine/units.h"

namespace kfcheck {

enum class DataType : uint8_t {
  Half,
  Bfloat16,
  Float,
  Int8,
  Uint8,
  Int4,
  Int32,
  Uint64,
  Int16,
  Uint16,
  Uint32,
  Fp8E4m3,
  Fp8E5m2,
  Hifloat8,
  Fp4E2m1,
  Fp4E1m2,
  /// The scales of MX operands.
  Fp8E8m0,
};
constexpr size_t kDataTypeCount = 17;

constexpr int64_t kBlockBytes = kCopyBlockBytes;
constexpr int64_t kFractalBytes = kFractalSide * kBlockBytes;
/// A fractal of L0C is 16 x 16 sums of four bytes.
constexpr int64_t kSumBytes = 4;
constexpr int64_t kSumRowBytes = kFractalSide * kSumBytes;
constexpr int64_t kSumFractalBytes = kFractalSide * kSumRowBytes;

/// One MX scale covers this many values of k. Scales travel in pairs, so a scaled product sums over whole pairs.
constexpr int64_t kScaleDepth = 32;
constexpr int64_t kScalePairDepth = 2 * kScaleDepth;

struct DataTypeInfo {
  std::string_view name;
  int64_t bits;
};

constexpr std::array<DataTypeInfo, kDataTypeCount> kDataTypes{{{"half", 16},
                                                               {"bfloat16", 16},
                                                               {"float", 32},
                                                               {"int8", 8},
                                                               {"uint8", 8},
                                                               {"int4", 4},
                                                               {"int32", 32},
                                                               {"uint64", 64},
                                                               {"int16", 16},
                                                               {"uint16", 16},
                                                               {"uint32", 32},
                                                               {"fp8_e4m3fn", 8},
                                                               {"fp8_e5m2", 8},
                                                               {"hifloat8", 8},
                                                               {"fp4x2_e2m1", 4},
                                                               {"fp4x2_e1m2", 4},
                                                               {"fp8_e8m0", 8}}};

constexpr std::string_view name(DataType type) { return kDataTypes[ordinal(type)].name; }
constexpr int64_t bitsOf(DataType type) { return kDataTypes[ordinal(type)].bits; }
constexpr int64_t byteCount(DataType type, int64_t elements) { return (elements * bitsOf(type) + 7) / 8; }
/// C0: the elements in 32 bytes.
constexpr int64_t elementsPerBlock(DataType type) { return 256 / bitsOf(type); }
constexpr int64_t fractalsFor(int64_t rows) { return ceilDiv(rows, kFractalSide); }

constexpr bool isFp8(DataType type) { return type == DataType::Fp8E4m3 || type == DataType::Fp8E5m2; }
constexpr bool isFp4(DataType type) { return type == DataType::Fp4E2m1 || type == DataType::Fp4E1m2; }
/// The formats that chip 3510 adds.
constexpr bool isMinifloat(DataType type) { return type >= DataType::Fp8E4m3; }
constexpr bool isFloating(DataType type) { return type <= DataType::Float || isMinifloat(type); }
constexpr DataType accumulatorOf(DataType input) { return isFloating(input) ? DataType::Float : DataType::Int32; }

}  // namespace kfcheck
