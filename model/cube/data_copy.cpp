// DataCopy in the forms that feed the cube unit, and InitConstValue.
#include "model/cube/conversions.h"
#include "model/cube/copies.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

bool widens(const CubeOperand& to, const CubeOperand& from) {
  return to.space() == Space::BiasTable && from.space() == Space::L1 && to.type != from.type;
}

void widenBias(CubeState& state, const CubeOperand& to, const CubeOperand& from, int64_t elements) {
  requireType(state, to, to.type == DataType::Float, "a converted bias");
  requireType(state, from, from.type == DataType::Half || (from.type == DataType::Bfloat16 && state.is3510()),
              "a bias");
  const ByteWindow source = openOperand(state, from, Footprint{0, 2 * elements});
  const ByteWindow destination = openOperand(state, to, Footprint{0, kSumBytes * elements}, Use::Write);
  std::array<float, kFractalSide> values{};
  for (int64_t first = 0; first < elements; first += kFractalSide) {
    const int64_t count = std::min(kFractalSide, elements - first);
    decodeBlocks(from.type, source.data(2 * first), 1, values.data(), 0);
    std::memcpy(destination.data(kSumBytes * first), values.data(), static_cast<size_t>(kSumBytes * count));
    for (int64_t i = first; i < first + count; ++i) {
      destination.mark(kSumBytes * i, kSumBytes, !source.firstUndefined(2 * i, 2));
    }
  }
}

/// The end of a short last block is filled with zeros.
void copyRowsToBlocks(const ByteWindow to, const ByteWindow from, const Route route) {
  // Both pitches tend to be powers of two. So few rows at a time do not push each other out of the host's cache.
  constexpr int64_t kRowsAtOnce = 8;
  const int64_t rowBytes = route.from.pieceBytes;
  for (int64_t top = 0; top < route.from.outer.count; top += kRowsAtOnce) {
    const int64_t rows = std::min(kRowsAtOnce, route.from.outer.count - top);
    const int64_t ahead = top + 2 * kRowsAtOnce <= route.from.outer.count ? kRowsAtOnce * route.from.outer.bytes : 0;
    for (int64_t block = 0; block < route.to.inner.count; ++block) {
      const std::byte* source = from.data(route.from.at(top) + block * kBlockBytes);
      const int64_t bytes = rowBytes - block * kBlockBytes;
      for (int64_t row = 0, at = route.to.at(top, block); row < rows; ++row, at += route.to.outer.bytes) {
        const std::byte* piece = source + row * route.from.outer.bytes;
        __builtin_prefetch(piece + ahead, 0, 2);
        if (bytes >= kBlockBytes) {
          std::memcpy(to.data(at), piece, kBlockBytes);
        } else {
          std::memset(to.data(at), 0, kBlockBytes);
          std::memcpy(to.data(at), piece, static_cast<size_t>(bytes));
        }
        to.setMask(at, kWholeBlock);
      }
    }
  }
}

/// `columns` has a piece for each column of the matrix.
void copyColumnsToBlocks(const ByteWindow& to, const ByteWindow& from, const Walk& blocks, const Walk& columns,
                         int64_t bits) {
  const int64_t width = bits / 8;
  for (int64_t block = 0; block < blocks.inner.count; ++block) {
    const int64_t first = block * kBlockBytes / width;
    const int64_t count = std::min(kBlockBytes / width, columns.outer.count - first);
    for (int64_t row = 0; row < blocks.outer.count; ++row) {
      const int64_t at = blocks.at(row, block);
      std::memset(to.data(at), 0, kBlockBytes);
      for (int64_t column = 0; column < count; ++column) {
        std::memcpy(to.data(at + column * width), from.data(columns.at(first + column) + row * width),
                    static_cast<size_t>(width));
      }
      to.setMask(at, kWholeBlock);
    }
  }
}

}  // namespace

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, int64_t elements) {
  requireInRange("count", elements, 0, UINT32_MAX);
  if (widens(to, from)) {
    return widenBias(state, to, from, elements);
  }
  copyBursts(state, to, from, {.bytes = byteCount(from.type, elements)});
}

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const BurstParams& params) {
  requireInRange(params);
  if (!widens(to, from)) {
    const Route route = routeOf(params);
    return copyBursts(state, to, from,
                      {params.blockCount, route.from.pieceBytes, route.from.outer.bytes, route.to.outer.bytes});
  }
  if (params.blockCount > 1) {
    refuse(CubeFault::Kind::Unsupported, "blockCount", "a bias that is converted in several bursts is unsupported");
  }
  widenBias(state, to, from, params.blockCount * params.blockLen * elementsPerBlock(from.type));
}

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const NdToNzParams& params) {
  requireInRange(params);
  copyToNz(state, to, from, params, false);
}

void copyToNz(CubeState& state, const CubeOperand& to, const CubeOperand& from, const NdToNzParams& params,
              bool columnMajor) {
  requirePath(state, to, from, from.space() == Space::Gm && to.space() == Space::L1);
  requireSameWidth(to, from);
  const int64_t bits = from.bits();
  if (columnMajor) {
    requireType(state, from, bits >= 8 && bits <= 32, "a copy from DN to Nz");
  }
  if (bits == 4) {
    requireMultiple("dValue", params.dValue, 2, " for 4-bit elements");
    requireMultiple("srcDValue", params.srcDValue, 2, " for 4-bit elements");
  }
  if (params.ndNum > 1) {
    requireMultiple("srcNdMatrixStride", params.srcNdMatrixStride, bits == 4 ? 2 : 1, " for 4-bit elements");
    requireMultiple("dstNzMatrixStride", params.dstNzMatrixStride, elementsPerBlock(to.type));
  }
  if (params.ndNum == 0 || params.nValue == 0 || params.dValue == 0) {
    return;
  }
  const auto routeOfMatrix = [&](int64_t matrix) {
    Route route = routeOf(params, bits, matrix);
    if (columnMajor) {
      route.from.outer.count = params.dValue;
      route.from.pieceBytes = byteCount(from.type, params.nValue);
    }
    return route;
  };
  const Route last = routeOfMatrix(params.ndNum - 1);
  const ByteWindow source = checkedWindow(state, from, Footprint{0, last.from.footprint().end});
  const ByteWindow destination = checkedWindow(state, to, Footprint{0, last.to.footprint().end});
  requireDisjoint(last.to, "dstNzC0Stride and dstNzNStride");
  if (params.ndNum * last.to.outer.count * last.to.inner.count * kBlockBytes > last.to.footprint().end) {
    refuse(CubeFault::Kind::Overlap, "dstNzMatrixStride", "the matrices overlap; see dstNzMatrixStride");
  }
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const Route route = routeOfMatrix(matrix);
    noteAccess(state, from, route.from);
    noteAccess(state, to, route.to, Use::Write);
    if (columnMajor) {
      copyColumnsToBlocks(destination, source, route.to, route.from, bits);
    } else {
      copyRowsToBlocks(destination, source, route);
    }
  }
}

void initConstValue(CubeState& state, const CubeOperand& to, const FillParams& params) {
  requireInRange(params);
  if (to.space() != Space::L1 && (!isL0Input(to.space()) || state.is3510())) {
    refuse(CubeFault::Kind::Path, name(to.space()), name(to.space()), " cannot be filled on chip ",
           profile(state.chip()).name);
  }
  requireType(state, to, to.bits() == 16 || to.bits() == 32, "InitConstValue");
  const Walk walk = walkOf(params, to.space() == Space::L1 ? kBlockBytes : kFractalBytes);
  if (walk.empty()) {
    return;
  }
  const ByteWindow window = openOperand(state, to, walk, Use::Write);
  const auto value = static_cast<uint32_t>(params.initValue);
  const uint32_t word = to.bits() == 32 ? value : (value & 0xFFFF) * 0x10001;
  for (int64_t run = 0; run < params.repeatTimes; ++run) {
    for (int64_t at = walk.at(run); at < walk.at(run) + walk.pieceBytes; at += int64_t{sizeof word}) {
      std::memcpy(window.data(at), &word, sizeof word);
    }
    window.mark(walk.at(run), walk.pieceBytes, true);
  }
}

}  // namespace kfcheck
