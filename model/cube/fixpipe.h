// The general form of Fixpipe, the way out of L0C.
#pragma once

#include "model/cube/atomics.h"
#include "model/cube/cube_state.h"

namespace kfcheck {

/// The vendor's QuantMode_t, by its number.
struct SumConversion {
  enum class Scale : uint8_t { None, Scalar, PerColumn };

  std::string_view name;
  int64_t number;
  DataType sums;
  /// Int8 stands for both kinds of byte, between which the quantisation word chooses.
  DataType output;
  Scale scale;
  bool on2201;
};

/// Those that are modelled. NoQuant has an entry for each type of sums.
std::span<const SumConversion> sumConversions();

/// Throws CubeFault if the mode does not make the one type from the other.
const SumConversion& requireSumConversion(const CubeState& state, int64_t number, const CubeOperand& to,
                                          const CubeOperand& from);

struct SumsOutput {
  OutputShape shape;
  int64_t matrices = 1;
  /// From one matrix to the next: in rows of L0C, and in elements of the destination.
  int64_t srcMatrixStride = 0;
  int64_t dstMatrixStride = 0;
  /// Rows of L0C from one row of a matrix to the next.
  int64_t rowStep = 1;
  bool relu = false;
  int64_t unitFlag = 0;
  /// The quantisation word of all columns, or a vector with one for each. Without either, sums are only rounded.
  std::optional<uint64_t> scalar;
  std::optional<CubeOperand> words;
  GlobalWrite write;

  /// On chip 3510, the second half of the rows or of the columns can go to the other vector core.
  struct SecondHalf {
    CubeOperand to;
    bool ofRows;
  };
  std::optional<SecondHalf> secondHalf;
};

/// The caller has checked the types.
void writeSums(CubeState& state, const CubeOperand& to, const CubeOperand& from, const SumsOutput& output);

}  // namespace kfcheck
