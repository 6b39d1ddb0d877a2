// The loads that move whole fractals.
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"
#include "model/cube/transpose.h"

namespace kfcheck {
namespace {

struct OpenRoute {
  Route route;
  ByteWindow to;
  ByteWindow from;
};

OpenRoute openRoute(const CubeState& state, const CubeOperand& to, const CubeOperand& from, const Route& route,
                    std::string_view destinationFields) {
  const ByteWindow source = openOperand(state, from, route.from);
  const ByteWindow destination = openOperand(state, to, route.to, Use::Write);
  requireDisjoint(route.to, destinationFields);
  return {route, destination, source};
}

void copyFractals(const OpenRoute& open) {
  const Route& route = open.route;
  for (int64_t i = 0; i < route.from.outer.count; ++i) {
    for (int64_t j = 0; j < route.from.inner.count; ++j) {
      open.to.copyFractal(route.to.at(i, j), open.from, route.from.at(i, j));
    }
  }
}

/// Each step of the outer strides is one square.
void transposeSquares(const OpenRoute& open, int64_t bits) {
  const Route& route = open.route;
  for (int64_t i = 0; i < route.from.outer.count; ++i) {
    transposeSquare({open.to, route.to.at(i), route.to.inner.bytes},
                    {open.from, route.from.at(i), route.from.inner.bytes}, bits);
  }
}

void transposeRectangle(const OpenRoute& open, int64_t bits) {
  const Route& route = open.route;
  const bool sideBySide = bits == 32;
  const int64_t across = sideBySide ? 2 : 1;
  const int64_t down = fractalsPerSquare(bits) / across;
  for (int64_t column = 0; column < route.from.outer.count / across; ++column) {
    for (int64_t row = 0; row < route.from.inner.count / down; ++row) {
      transposeSquare(
          {open.to, route.to.at(row * across, column * down), sideBySide ? route.to.outer.bytes : kFractalBytes},
          {open.from, route.from.at(column * across, row * down), sideBySide ? route.from.outer.bytes : kFractalBytes},
          bits);
    }
  }
}

bool isL1ToL0(const CubeOperand& to, const CubeOperand& from) {
  return from.space() == Space::L1 && isL0Input(to.space());
}
bool isGmToL1(const CubeOperand& to, const CubeOperand& from) {
  return from.space() == Space::Gm && to.space() == Space::L1;
}

void requireTransposable(const CubeOperand& to, const CubeOperand& from) {
  if (!isL1ToL0(to, from)) {
    refuse(CubeFault::Kind::Path, "ifTranspose", "ifTranspose works only from L1 to L0A or L0B");
  }
}

/// Checks a V2 load. Nothing if it has nothing to do.
std::optional<OpenRoute> openRectangle(CubeState& state, const CubeOperand& to, const CubeOperand& from,
                                       const Load2dV2Params& params) {
  requireChip(state, Chip::Ascend3510, "LoadData2DParamsV2");
  requireInRange(params);
  requirePath(state, to, from, isL1ToL0(to, from) || isGmToL1(to, from));
  requireSameWidth(to, from);
  const int64_t bits = from.bits();
  requireType(state, from, bits <= 32 && from.type != DataType::Int4, "a 2D V2 load");
  if (params.ifTranspose != 0) {
    requireTransposable(to, from);
    requireMultiple("mStep", params.mStep, bits == 32 ? 1 : fractalsPerSquare(bits), " to transpose this type");
    requireMultiple("kStep", params.kStep, bits == 32 ? 2 : 1, " to transpose this type");
  }
  const Route route = routeOf(params, bits);
  return route.from.empty() ? std::nullopt : std::optional(openRoute(state, to, from, route, "dstStride"));
}

void moveRectangle(const std::optional<OpenRoute>& open, const Load2dV2Params& params, int64_t bits) {
  if (open) {
    params.ifTranspose != 0 ? transposeRectangle(*open, bits) : copyFractals(*open);
  }
}

template <class Params>
void loadSquares(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Params& params) {
  requireInRange(params);
  requirePath(state, to, from, isL1ToL0(to, from) && (to.space() == Space::L0b || !state.is3510()));
  requireSameWidth(to, from);
  const bool nibblesFit = to.space() == Space::L0b && (isFp4(to.type) || !state.is3510());
  requireType(state, to, to.bits() <= 32 && (to.bits() != 4 || nibblesFit), "a transposing load");
  if (const Route route = routeOf(params, from.bits()); !route.from.empty()) {
    transposeSquares(openRoute(state, to, from, route, "dstGap and dstFracGap"), from.bits());
  }
}

}  // namespace

void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load2dParams& params) {
  requireInRange(params);
  const bool direct = from.space() == Space::Gm && isL0Input(to.space()) && !state.is3510();
  requirePath(state, to, from, isL1ToL0(to, from) || isGmToL1(to, from) || direct);
  requireSameWidth(to, from);
  const bool nibblesFit = from.type == DataType::Int4 && from.space() == Space::L1 && !state.is3510();
  requireType(state, from, from.bits() <= 32 && (from.bits() != 4 || nibblesFit), "a 2D load");
  if (params.addrMode != 0 && !isGmToL1(to, from)) {
    refuse(CubeFault::Kind::Path, "addrMode", "addrMode 1 works only from GM to L1");
  }
  if (params.ifTranspose != 0) {
    requireTransposable(to, from);
    requireType(state, from, from.bits() == 16, "ifTranspose");
  }
  if (const Route route = routeOf(params); !route.from.empty()) {
    const OpenRoute open = openRoute(state, to, from, route, "dstGap");
    params.ifTranspose != 0 ? transposeSquares(open, from.bits()) : copyFractals(open);
  }
}

void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load2dV2Params& params) {
  moveRectangle(openRectangle(state, to, from, params), params, from.bits());
}

CubeOperand scalesOf(CubeState& state, const CubeOperand& data) {
  return state.view(data.space() == Space::L0a ? Space::ScalesA : Space::ScalesB, DataType::Fp8E8m0, data.offset / 16);
}

void loadScales(CubeState& state, const CubeOperand& to, const CubeOperand& from, const LoadMxParams& params) {
  requireChip(state, Chip::Ascend3510, "LoadData2DMxParams");
  requireInRange(params);
  requirePath(state, to, from, from.space() == Space::L1);
  requireType(state, from, from.bits() == 8, "MX scales");
  if (const Route route = routeOf(params); !route.from.empty()) {
    const OpenRoute open = openRoute(state, to, from, route, "the dstStride of the scales");
    for (int64_t x = 0; x < params.xStep; ++x) {
      open.to.copy(route.to.at(x), open.from, route.from.at(x), route.from.pieceBytes);
    }
  }
}

void loadDataMx(CubeState& state, const CubeOperand& to, const CubeOperand& from, const CubeOperand& scales,
                const Load2dV2Params& params, const LoadMxParams& scaleParams) {
  requireChip(state, Chip::Ascend3510, "LoadData2DMxParams");
  requirePath(state, to, from, isL1ToL0(to, from));
  requirePath(state, to, scales, scales.space() == Space::L1);
  requireType(state, from, isFp4(from.type) || isFp8(from.type), "an MX load");
  const std::optional<OpenRoute> data = openRectangle(state, to, from, params);
  loadScales(state, scalesOf(state, to), scales, scaleParams);
  moveRectangle(data, params, from.bits());
}

CubeOperand sparseIndicesOf(CubeState& state, const CubeOperand& data) {
  return state.view(Space::SparseIndex, DataType::Uint8, data.offset / kElementsPerIndexByte);
}

void loadDataWithSparse(CubeState& state, const CubeOperand& to, const CubeOperand& from, const CubeOperand& indices,
                        int64_t startIndex, int64_t repeatTimes) {
  requireChip(state, Chip::Ascend2201, "LoadDataWithSparse");
  loadData(state, to, from, Load2dParams{.startIndex = startIndex, .repeatTimes = repeatTimes, .srcStride = 1});
  constexpr int64_t kIndexFractalBytes = kFractalBytes / kElementsPerIndexByte;
  if (const Walk run = Walk::run(repeatTimes * kIndexFractalBytes); !run.empty()) {
    const ByteWindow source = openOperand(state, indices.plusBytes(startIndex * kIndexFractalBytes), run);
    openOperand(state, sparseIndicesOf(state, to), run, Use::Write).copy(0, source, 0, run.pieceBytes);
  }
}

void loadDataWithTranspose(CubeState& state, const CubeOperand& to, const CubeOperand& from,
                           const TransposeParams& params) {
  loadSquares(state, to, from, params);
}

void loadDataWithTranspose(CubeState& state, const CubeOperand& to, const CubeOperand& from,
                           const TransposeV2Params& params) {
  requireChip(state, Chip::Ascend3510, "LoadData2dTransposeParamsV2");
  if (from.bits() == 32) {
    refuse(CubeFault::Kind::Unsupported, "LoadData2dTransposeParamsV2",
           "LoadData2dTransposeParamsV2 is unsupported for 32-bit elements: their arrangement is not documented");
  }
  loadSquares(state, to, from, params);
}

}  // namespace kfcheck
