// DataCopy in the forms that feed the cube unit, and InitConstValue.
#include "model/cube/conversions.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

bool hasCopyPath(const CubeState& state, Space to, Space from) {
  switch (from) {
    case Space::Gm:
      return to == Space::L1 || to == Space::Ub;
    case Space::L1:
      return to == Space::Gm || to == Space::BiasTable || (to == Space::Ub && state.is3510());
    case Space::Ub:
      return to == Space::Gm || (to == Space::L1 && state.is3510()) || (to == Space::Ub && state.core() != CoreId::Aic);
    default:
      return false;
  }
}

void copyRuns(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Route& route) {
  requirePath(state, to, from, hasCopyPath(state, to.space(), from.space()));
  if (route.from.empty()) {
    return;
  }
  const ByteWindow source = openOperand(state, from, route.from);
  const ByteWindow destination = openOperand(state, to, route.to);
  requireUnwatched(state, from, route.from, &WatchParams::isMteRead);
  requireUnwatched(state, to, route.to, &WatchParams::isMteWrite);
  for (int64_t i = 0; to.space() == Space::Gm && i < route.from.outer.count; ++i) {
    requireDefined(from, source, route.from.at(i), route.from.pieceBytes);
  }
  for (int64_t i = 0; i < route.from.outer.count; ++i) {
    destination.copy(route.to.at(i), source, route.from.at(i), route.from.pieceBytes);
  }
}

bool widens(const CubeOperand& to, const CubeOperand& from) {
  return to.space() == Space::BiasTable && from.space() == Space::L1 && to.type != from.type;
}

void widenBias(CubeState& state, const CubeOperand& to, const CubeOperand& from, int64_t elements) {
  requireType(state, to, to.type == DataType::Float, "a converted bias");
  requireType(state, from, from.type == DataType::Half || (from.type == DataType::Bfloat16 && state.is3510()),
              "a bias");
  const ByteWindow source = openOperand(state, from, Footprint{0, 2 * elements});
  const ByteWindow destination = openOperand(state, to, Footprint{0, kSumBytes * elements});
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

}  // namespace

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, int64_t elements) {
  requireInRange("count", elements, 0, UINT32_MAX);
  if (widens(to, from)) {
    return widenBias(state, to, from, elements);
  }
  const Walk run = Walk::run(byteCount(from.type, elements));
  copyRuns(state, to, from, {run, run});
}

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const BurstParams& params) {
  requireInRange(params);
  if (!widens(to, from)) {
    return copyRuns(state, to, from, routeOf(params));
  }
  if (params.blockCount > 1) {
    refuse(CubeFault::Kind::Unsupported, "blockCount", "a bias that is converted in several bursts is unsupported");
  }
  widenBias(state, to, from, params.blockCount * params.blockLen * elementsPerBlock(from.type));
}

void dataCopy(CubeState& state, const CubeOperand& to, const CubeOperand& from, const NdToNzParams& params) {
  requireInRange(params);
  requirePath(state, to, from, from.space() == Space::Gm && to.space() == Space::L1);
  requireSameWidth(to, from);
  const int64_t bits = from.bits();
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
  const Route last = routeOf(params, bits, params.ndNum - 1);
  const ByteWindow source = checkedWindow(state, from, Footprint{0, last.from.footprint().end});
  const ByteWindow destination = checkedWindow(state, to, Footprint{0, last.to.footprint().end});
  requireDisjoint(last.to, "dstNzC0Stride and dstNzNStride");
  if (params.ndNum * last.to.outer.count * last.to.inner.count * kBlockBytes > last.to.footprint().end) {
    refuse(CubeFault::Kind::Overlap, "dstNzMatrixStride", "the matrices overlap; see dstNzMatrixStride");
  }
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const Route route = routeOf(params, bits, matrix);
    noteAccess(state, from, route.from);
    noteAccess(state, to, route.to);
    copyRowsToBlocks(destination, source, route);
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
  const ByteWindow window = openOperand(state, to, walk);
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
