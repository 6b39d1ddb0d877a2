// Mmad: checks, the starting value of the sums, and the loop that feeds the kernel.
#include <vector>

#include "model/cube/conversions.h"
#include "model/cube/instructions.h"
#include "model/cube/mmad_kernel.h"
#include "model/cube/numbers.h"
#include "model/cube/operand_checks.h"
#include "model/cube/transpose.h"

namespace kfcheck {
namespace {

void requirePlace(const CubeOperand& operand, Space space, std::string_view role) {
  if (operand.space() != space) {
    refuse(CubeFault::Kind::Path, role, role, " is in ", name(operand.space()), "; it must be in ", name(space));
  }
}

void requireMmadTypes(const CubeState& state, const MmadOperands& operands, const MmadParams& params) {
  const DataType a = operands.a.type;
  const DataType b = operands.b.type;
  const bool plain = a <= DataType::Int8 || a == DataType::Hifloat8 || (a == DataType::Int4 && !state.is3510());
  requireType(state, operands.a, isFp8(a) || (operands.scaled ? isFp4(a) : plain), operands.scaled ? "MmadMx" : "Mmad");
  requireType(state, operands.b, a == b || (isFp8(a) && isFp8(b)) || (isFp4(a) && isFp4(b)), "a product with this A");
  requireType(state, operands.c, operands.c.type == accumulatorOf(a), "the sums of these inputs");
  if (operands.sparse) {
    requireChip(state, Chip::Ascend2201, "MmadWithSparse");
    requireType(state, operands.a, a == DataType::Int8, "MmadWithSparse");
  }
  if (a == DataType::Int4) {
    requireMultiple("k", params.k, 2, " for int4");
  }
  if (params.disableGemv != 0) {
    requireChip(state, Chip::Ascend3510, "disableGemv");
  }
  if (operands.scaled) {
    requireMultiple("k", params.k, kScalePairDepth, " for MX operands");
    requireAligned(operands.a, isFp8(a) ? 1024 : kFractalBytes);
    requireAligned(operands.b, isFp8(b) ? 1024 : kFractalBytes);
  }
}

/// The rows of a sparse B.
int64_t halfDepth(const MmadParams& params) { return 2 * ceilDiv<int64_t>(params.k, 4); }

/// A or B, with the extent along M or N.
struct MmadInput {
  MmadInput(CubeState& state, const CubeOperand& view, const Walk& walk, int64_t extent, int64_t depth, bool scaled)
      : type(view.type), fractals(walk), window(openOperand(state, view, walk)) {
    for (int64_t band = 0; band < walk.outer.count; ++band) {
      const int64_t rows = std::min(kFractalSide, extent - band * kFractalSide);
      for (int64_t block = 0; block < walk.inner.count; ++block) {
        const int64_t bytes = std::min(kBlockBytes, byteCount(type, depth) - block * kBlockBytes);
        const int64_t at = walk.at(band, block);
        const BlockMask common =
            rows == kFractalSide ? window.commonMask(at, kFractalSide) : window.commonMask(at, rows);
        for (int64_t row = 0; (~common & firstBytes(bytes)) != 0 && row < rows; ++row) {
          requireDefined(view, window, at + row * kBlockBytes, bytes);
        }
      }
    }
    if (scaled) {
      scaleUnits = depth / kScalePairDepth;
      const CubeOperand source = scalesOf(state, view);
      scales = openOperand(state, source, Footprint{0, fractalsFor(extent) * scaleUnits * kBlockBytes});
      for (int64_t i = 0; i < extent * scaleUnits; ++i) {
        requireDefined(source, *scales, scaleAt(i / scaleUnits, i % scaleUnits * 2), 2);
      }
    }
  }

  [[nodiscard]] int64_t scaleAt(int64_t row, int64_t group) const {
    return (row / kFractalSide * scaleUnits + group / 2) * kBlockBytes + row % kFractalSide * 2 + group % 2;
  }
  [[nodiscard]] double scale(int64_t row, int64_t group) const {
    return minifloatValue(DataType::Fp8E8m0, static_cast<uint8_t>(scales->element(scaleAt(row, group), 8)));
  }

  DataType type;
  Walk fractals;
  ByteWindow window;
  std::optional<ByteWindow> scales;
  int64_t scaleUnits = 0;
};

/// Floats that start on a cache line, and keep their room from one instruction to the next.
class FloatScratch {
 public:
  float* reserve(int64_t floats) {
    lines_.resize(std::max(lines_.size(), static_cast<size_t>(fractalsFor(floats))));
    return reinterpret_cast<float*>(lines_.data());
  }

 private:
  struct alignas(kCacheLineBytes) Line {
    std::array<float, kFractalSide> values;
  };
  std::vector<Line> lines_;
};

class MmadExecution {
 public:
  MmadExecution(CubeState& state, const MmadOperands& operands, const MmadParams& params, const MmadWalks& walks)
      : state_(state),
        params_(params),
        walks_(walks),
        c0_(elementsPerBlock(operands.a.type)),
        rows_(operands.c.buffer->unwritten().usable && !walks.gemv ? roundUp(params.m, kFractalSide) : params.m),
        sums_(openOperand(state, operands.c, walks.c, Use::Write)),
        a_(state, operands.a, walks.a, params.m, params.k, operands.scaled),
        b_(state, operands.b, walks.b, params.n, operands.sparse ? halfDepth(params) : params.k, operands.scaled) {
    if (operands.sparse) {
      indices_ = openOperand(state, sparseIndicesOf(state, operands.b),
                             Footprint{0, walks.b.footprint().end / kElementsPerIndexByte});
    }
  }

  /// Checks the rest, and gives the sums their starting value.
  void begin(const MmadOperands& operands) {
    const bool fromZero = params_.cmatrixInitVal != 0 && params_.isBias == 0;
    const bool fromTable = operands.bias ? operands.bias->space() == Space::BiasTable : params_.cmatrixSource != 0;
    if (fromZero) {
      passUnitFlag(state_, operands.c, walks_.c, params_.unitFlag, false);
      std::memset(sums_.data(0), 0, static_cast<size_t>(walks_.c.footprint().end));
    } else if (fromTable) {
      const CubeOperand table = operands.bias.value_or(state_.view(Space::BiasTable, operands.c.type));
      const ByteWindow bias = openOperand(state_, table, Footprint{0, params_.n * kSumBytes});
      requireDefined(table, bias, 0, params_.n * kSumBytes);
      passUnitFlag(state_, operands.c, walks_.c, params_.unitFlag, false);
      for (int64_t block = 0; block < walks_.c.inner.count; ++block) {
        for (int64_t row = 0; row < rows_; ++row) {
          std::memcpy(sums_.data(walks_.c.at(0, block) + row * kSumRowBytes), bias.data(block * kSumRowBytes),
                      kSumRowBytes);
        }
      }
    } else {
      const CubeOperand earlier = operands.bias.value_or(operands.c);
      const ByteWindow old = openOperand(state_, earlier, walks_.c);
      requireSumsDefined(earlier, old, walks_.c, params_.m, params_.n);
      passUnitFlag(state_, operands.c, walks_.c, params_.unitFlag, false);
      if (earlier.offset != operands.c.offset) {
        std::memmove(sums_.data(0), old.data(0), static_cast<size_t>(walks_.c.footprint().end));
      }
    }
    markSums();
  }

  void multiply() {
    static thread_local std::array<FloatScratch, 3> scratch;
    const int64_t blocks = walks_.b.outer.count;
    const int64_t blockFloats = std::min(BandProduct::kDepth, walks_.a.inner.count * c0_) * kFractalSide;
    float* a = scratch[0].reserve(kFractalSide * BandProduct::kPitch);
    float* b = scratch[1].reserve(blocks * blockFloats);
    const bool direct = isFloating(a_.type) && !a_.scales;
    float* partial = direct ? nullptr : scratch[2].reserve(blocks * kFractalSide * kFractalSide);

    for (int64_t first = 0; first < params_.k; first += BandProduct::kDepth) {
      const int64_t depth = std::min(BandProduct::kDepth, params_.k - first);
      if (indices_) {
        expandB(first, depth, b, blockFloats);
      } else {
        decodeB(first, depth, b, blockFloats);
      }
      for (int64_t band = 0; band < walks_.c.outer.count; ++band) {
        const int64_t rows = std::min(kFractalSide, rows_ - band * kFractalSide);
        decodeA(band, rows, first, depth, a);
        const BandProduct product{a,    b,      blockFloats, sums_.data(walks_.c.at(band)), walks_.c.inner.bytes,
                                  rows, blocks, depth};
        direct ? multiplyBand(product) : addInParts(product, band, first, partial);
      }
    }
  }

 private:
  /// The padding of the fractals is unspecified afterwards.
  void markSums() const {
    for (int64_t block = 0; block < walks_.c.inner.count; ++block) {
      const int64_t first = walks_.c.at(0, block);
      const int64_t columns = params_.n - block * kFractalSide;
      const int64_t wholeRows = columns >= kFractalSide ? params_.m : 0;
      sums_.setMasks(first, 2 * wholeRows, kWholeBlock);
      sums_.setMasks(first + wholeRows * kSumRowBytes, 2 * (roundUp(params_.m, kFractalSide) - wholeRows), 0);
      for (int64_t row = wholeRows; row < params_.m; ++row) {
        sums_.mark(first + row * kSumRowBytes, columns * kSumBytes, true);
      }
    }
  }

  void roundInputs(float* values, int64_t count) const {
    if (const Hf32 hf32 = state_.registers.hf32; hf32.enabled && a_.type == DataType::Float) {
      const uint32_t bits = profile(state_.chip()).hf32FractionBits;
      std::transform(values, values + count, values, [&](float value) { return toHf32(value, bits, hf32.tiesAway); });
    }
  }

  void decodeA(int64_t band, int64_t rows, int64_t first, int64_t depth, float* to) const {
    for (int64_t k = 0, block = first / c0_; k < depth; k += c0_, ++block) {
      decodeBlocks(a_.type, a_.window.data(a_.fractals.at(band, block)), rows, to + k, BandProduct::kPitch);
    }
    for (int64_t row = 0; row < rows; ++row) {
      roundInputs(to + row * BandProduct::kPitch, depth);
    }
    // The kernel multiplies up to seven more rows, which must not hold what an earlier instruction left.
    for (int64_t row = rows; row % 8 != 0; ++row) {
      std::fill_n(to + row * BandProduct::kPitch, depth, 0.0F);
    }
  }

  void decodeB(int64_t first, int64_t depth, float* to, int64_t blockFloats) const {
    std::array<std::byte, kFractalBytes> byDepth;
    for (int64_t band = 0; band < walks_.b.outer.count; ++band, to += blockFloats) {
      for (int64_t k = 0, block = first / c0_; k < depth; k += c0_, ++block) {
        transposeFractal(byDepth.data(), b_.window.data(b_.fractals.at(band, block)), bitsOf(b_.type));
        decodeBlocks(b_.type, byDepth.data(), kFractalSide, to + k * kFractalSide, c0_);
      }
      roundInputs(to, depth * kFractalSide);
    }
  }

  /// Of a pair of values, the first index chooses among the first three of four places, and the second among the last.
  void expandB(int64_t first, int64_t depth, float* to, int64_t blockFloats) const {
    for (int64_t band = 0; band < walks_.b.outer.count; ++band, to += blockFloats) {
      std::fill_n(to, blockFloats, 0.0F);
      for (int64_t kept = first / 2; kept / 2 * 4 < first + depth; ++kept) {
        for (int64_t column = 0; column < kFractalSide; ++column) {
          const int64_t at = b_.fractals.at(band, kept / c0_) + column * kBlockBytes + kept % c0_;
          const uint32_t index = indices_->element(at / kElementsPerIndexByte, 8) >> at % kElementsPerIndexByte * 2 & 3;
          const int64_t k = kept / 2 * 4 - first + std::min<int64_t>(3, kept % 2 + index);
          to[k * kFractalSide + column] += static_cast<float>(static_cast<int8_t>(b_.window.element(at, 8)));
        }
      }
    }
  }

  /// Integer and MX products are summed apart, and then saturated or scaled into C.
  void addInParts(const BandProduct& whole, int64_t band, int64_t first, float* partial) const {
    const int64_t step = a_.scales ? kScaleDepth : whole.depth;
    for (int64_t k = 0; k < whole.depth; k += step) {
      std::fill_n(partial, whole.columnBlocks * kFractalSide * kFractalSide, 0.0F);
      multiplyBand({whole.a + k, whole.b + k * kFractalSide, whole.bBlockFloats, reinterpret_cast<std::byte*>(partial),
                    kSumFractalBytes, whole.rows, whole.columnBlocks, step});
      for (int64_t block = 0; block < whole.columnBlocks; ++block) {
        std::byte* sums = whole.sums + block * whole.sumBlockBytes;
        const float* parts = partial + block * kFractalSide * kFractalSide;
        if (a_.scales) {
          addScaled(sums, parts, band * kFractalSide, block * kFractalSide, (first + k) / kScaleDepth);
        } else {
          addSaturating(sums, parts, whole.rows * kFractalSide);
        }
      }
    }
  }

  static void addSaturating(std::byte* sums, const float* parts, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      int32_t sum = 0;
      std::memcpy(&sum, sums + i * kSumBytes, kSumBytes);
      const auto part = static_cast<int32_t>(parts[i]);
      sum = std::min(std::max(sum, INT32_MIN - std::min(part, 0)), INT32_MAX - std::max(part, 0)) + part;
      std::memcpy(sums + i * kSumBytes, &sum, kSumBytes);
    }
  }

  void addScaled(std::byte* sums, const float* parts, int64_t firstRow, int64_t firstColumn, int64_t group) const {
    for (int64_t j = 0; j < std::min(kFractalSide, params_.n - firstColumn); ++j) {
      const double columnScale = b_.scale(firstColumn + j, group);
      for (int64_t i = 0; i < std::min(kFractalSide, params_.m - firstRow); ++i) {
        float sum = 0;
        std::memcpy(&sum, sums + i * kSumRowBytes + j * kSumBytes, kSumBytes);
        sum = static_cast<float>(sum + parts[i * kFractalSide + j] * columnScale * a_.scale(firstRow + i, group));
        std::memcpy(sums + i * kSumRowBytes + j * kSumBytes, &sum, kSumBytes);
      }
    }
  }

  CubeState& state_;
  const MmadParams& params_;
  const MmadWalks& walks_;
  int64_t c0_;
  /// Where padding can be used, its rows are multiplied too, so that garbage in A shows in the sums.
  int64_t rows_;
  ByteWindow sums_;
  MmadInput a_;
  MmadInput b_;
  std::optional<ByteWindow> indices_;
};

}  // namespace

void mmad(CubeState& state, const MmadOperands& operands, const MmadParams& params) {
  requireInRange(params);
  requirePlace(operands.c, Space::L0c, "C");
  requirePlace(operands.a, Space::L0a, "A");
  requirePlace(operands.b, Space::L0b, "B");
  requireMmadTypes(state, operands, params);
  if (operands.bias) {
    requirePlace(*operands.bias, operands.bias->space() == Space::L0c ? Space::L0c : Space::BiasTable, "the bias");
    requireType(state, *operands.bias, operands.bias->type == operands.c.type, "the bias of these sums");
    requireType(state, operands.a, operands.a.type != DataType::Int4, "Mmad with a bias tensor");
  }
  if (params.m == 0 || params.n == 0 || params.k == 0) {
    return;
  }
  requireAligned(operands.c, kSumFractalBytes);
  MmadWalks walks = walksOf(params, operands.a.bits(), !state.is3510());
  if (operands.sparse) {
    walks = walksOf({.m = params.m, .n = params.n, .k = params.k, .disableGemv = 1}, operands.a.bits(), true);
    walks.b.inner.count = ceilDiv(halfDepth(params), kBlockBytes);
  }
  MmadExecution execution(state, operands, params, walks);
  execution.begin(operands);
  execution.multiply();
}

}  // namespace kfcheck
