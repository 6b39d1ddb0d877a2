// The cube instructions. Each checks its fields and operands, and throws CubeFault if it refuses them.
// docs/cube.md says what they do, and what is assumed.
#pragma once

#include "model/cube/cube_state.h"
#include "model/cube/fault.h"

namespace kfcheck {

// load_2d.cpp
void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load2dParams& params);
void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load2dV2Params& params);
void loadDataMx(CubeState& state, const CubeOperand& to, const CubeOperand& from, const CubeOperand& scales,
                const Load2dV2Params& params, const LoadMxParams& scaleParams);
void loadDataWithTranspose(CubeState& state, const CubeOperand& to, const CubeOperand& from,
                           const TransposeParams& params);
void loadDataWithTranspose(CubeState& state, const CubeOperand& to, const CubeOperand& from,
                           const TransposeV2Params& params);
/// Where the scales of an operand in L0A or L0B lie.
CubeOperand scalesOf(CubeState& state, const CubeOperand& data);
/// The half of an MX load that goes to those.
void loadScales(CubeState& state, const CubeOperand& to, const CubeOperand& from, const LoadMxParams& params);
/// A sparse B keeps two of every four values along K, and has an index of two bits for each.
constexpr int64_t kElementsPerIndexByte = 4;
CubeOperand sparseIndicesOf(CubeState& state, const CubeOperand& data);
void loadDataWithSparse(CubeState& state, const CubeOperand& to, const CubeOperand& from, const CubeOperand& indices,
                        int64_t startIndex, int64_t repeatTimes);

// img2col.cpp
/// Which registers a load writes from its own parameters before it reads them.
struct RegisterWrites {
  bool featureMap = true;
  bool padValue = true;
};
void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dV1Params& params,
              RegisterWrites writes = {});
void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dV2Params& params,
              RegisterWrites writes = {});
void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dProParams& params);

// registers.cpp
void setFmatrix(CubeState& state, const FeatureMap& image, FmatrixMode mode);
void setLoadDataRepeat(CubeState& state, const RepeatParams& params);
void setLoadDataBoundary(CubeState& state, int64_t bytes);
void setAippFunctions(CubeState& state, const ImageSource& source);
void checkLocalMemoryIa(CubeState& state, const WatchParams& params);

// mmad.cpp
struct MmadOperands {
  CubeOperand c, a, b;
  /// In the bias table, or in L0C. It decides cmatrixSource.
  std::optional<CubeOperand> bias;
  /// The MX form: products are multiplied by the scales that were loaded with A and B.
  bool scaled = false;
  /// B was loaded with its indices, and holds half of its k rows.
  bool sparse = false;
};
void mmad(CubeState& state, const MmadOperands& operands, const MmadParams& params);

// fixpipe.cpp, whose header has the general form
/// `words` has a quantisation word for each column.
void fixpipe(CubeState& state, const CubeOperand& to, const CubeOperand& from, const FixpipeParams& params,
             const std::optional<CubeOperand>& words = std::nullopt);
void fixpipe(CubeState& state, const CubeOperand& to, const CubeOperand& from, const FixpipeV220Params& params,
             bool rowMajor, const std::optional<CubeOperand>& words);

// data_copy.cpp; copies.h has the general forms
/// Into the bias table, 16-bit floats are widened. All other copies move bytes.
void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, int64_t elements);
void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const BurstParams& params);
void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const NdToNzParams& params);
/// The same with the wider fields of chip 3510. Column-major matrices have their columns srcDValue apart.
void copyToNz(CubeState& state, const CubeOperand& to, const CubeOperand& from, const NdToNzParams& params,
              bool columnMajor);
void initConstValue(CubeState& state, const CubeOperand& to, const FillParams& params);

// image_load.cpp
void loadImageToLocal(CubeState& state, const CubeOperand& to, const ImageParams& params);

}  // namespace kfcheck
