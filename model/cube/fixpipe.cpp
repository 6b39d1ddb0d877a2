#include "model/cube/fixpipe.h"

#include <bit>

#include "model/cube/conversions.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

constexpr int64_t kWidestRow = 4096;

bool isQuantised(DataType sums, DataType output) {
  return bitsOf(output) == 8 || (sums == DataType::Int32 && output != DataType::Int32);
}

void requireConversion(const CubeState& state, const CubeOperand& to, const CubeOperand& from) {
  requireType(state, from, from.type == DataType::Float || from.type == DataType::Int32, "sums");
  const bool anySums = to.type == DataType::Half || to.type == DataType::Int8 || to.type == DataType::Uint8;
  const bool toBfloat16 = to.type == DataType::Bfloat16 && (from.type == DataType::Float || state.is3510());
  requireType(state, to, to.type == from.type || anySums || toBfloat16,
              from.type == DataType::Float ? "the output of float sums" : "the output of int32 sums");
}

/// One row on its way out.
struct OutputRow {
  std::array<float, kWidestRow> sums;
  std::array<uint64_t, kWidestRow> words;
  std::array<std::byte, kWidestRow * kSumBytes> converted;

  /// `sums` holds the bits of L0C. Returns the output elements.
  const std::byte* convert(const CubeState& state, DataType from, DataType to, const SumsOutput& output, int64_t n) {
    const auto count = static_cast<size_t>(n);
    const bool scaled = output.scalar || output.words;
    for (size_t j = 0; output.relu && j < count; ++j) {
      const bool negative = from == DataType::Float ? sums[j] < 0 : std::bit_cast<int32_t>(sums[j]) < 0;
      sums[j] = negative ? 0.0F : sums[j];
    }
    if (to == from && !scaled) {
      return reinterpret_cast<const std::byte*>(sums.data());
    }
    for (size_t j = 0; from == DataType::Int32 && j < count; ++j) {
      const auto sum = std::bit_cast<int32_t>(sums[j]);
      sums[j] = static_cast<float>(state.is3510() ? sum : preShift(sum, words[j]));
    }
    if (scaled) {
      quantise(to, sums.data(), words.data(), n, converted.data());
    } else {
      narrowFloats(to, sums.data(), n, converted.data());
    }
    return converted.data();
  }
};

/// A part of a matrix of sums that goes to one destination.
struct OutputPart {
  CubeOperand to, from;
  OutputShape shape;
  int64_t firstColumn = 0;

  [[nodiscard]] OutputPart columnsFrom(int64_t column, const CubeOperand& destination) const {
    OutputPart part{destination, from.plusBytes(column / kFractalSide * shape.srcStride * kSumRowBytes), shape,
                    firstColumn + column};
    part.shape.n -= column;
    return part;
  }
};

/// A part whose operands have been checked.
class PartWriter {
 public:
  PartWriter(const CubeState& state, const OutputPart& part, const SumsOutput& output)
      : part_(part),
        shape_(part.shape),
        elementBytes_(part.to.bits() / 8),
        route_(routeOf(shape_, elementBytes_)),
        combine_(part.to.space() == Space::Gm ? combinerFor(output.write.atomic, output.write.type) : nullptr),
        source_(openOperand(state, part.from,
                            Walk{0, {}, route_.from.inner, ((shape_.m - 1) * output.rowStep + 1) * kSumRowBytes})),
        destination_(openOperand(state, part.to, route_.to, combine_ != nullptr ? Use::AtomicWrite : Use::Write)) {
    requireDisjoint(route_.to, "dstStride");
    requireUnwatched(state, part.to, route_.to, &WatchParams::isMteWrite);
    requireSumsDefined(part.from, source_, route_.from, (shape_.m - 1) * output.rowStep + 1, shape_.n);
    if (combine_ != nullptr && bitsOf(output.write.type) != part.to.bits()) {
      refuse(CubeFault::Kind::Type, name(output.write.type), "the output is ", name(part.to.type),
             ", but the atomic mode is set for ", name(output.write.type));
    }
    if (output.words) {
      requireType(state, *output.words, output.words->type == DataType::Uint64, "quantisation words");
      const Footprint bytes{byteCount(DataType::Uint64, part.firstColumn),
                            byteCount(DataType::Uint64, part.firstColumn + shape_.n)};
      const ByteWindow window = openOperand(state, *output.words, bytes);
      requireDefined(*output.words, window, bytes.begin, bytes.end - bytes.begin);
      words_ = window.data(bytes.begin);
    }
  }

  void write(const CubeState& state, const SumsOutput& output) const {
    // Too large for a fiber's stack.
    static thread_local const std::unique_ptr<OutputRow> row(new OutputRow);
    if (words_ != nullptr) {
      std::memcpy(row->words.data(), words_, static_cast<size_t>(byteCount(DataType::Uint64, shape_.n)));
    } else if (output.scalar) {
      std::fill_n(row->words.data(), shape_.n, *output.scalar);
    }
    for (int64_t i = 0; i < shape_.m; ++i) {
      for (int64_t block = 0; block < route_.from.inner.count; ++block) {
        std::memcpy(row->sums.data() + block * kFractalSide,
                    source_.data(route_.from.at(0, block) + i * output.rowStep * kSumRowBytes), kSumRowBytes);
      }
      storeRow(i, row->convert(state, part_.from.type, part_.to.type, output, shape_.n));
    }
  }

 private:
  void storeRow(int64_t i, const std::byte* elements) const {
    if (shape_.layout == OutputLayout::Dn) {
      for (int64_t j = 0; j < shape_.n; ++j) {
        store(route_.to.at(j) + i * elementBytes_, elements + j * elementBytes_, elementBytes_);
      }
      return;
    }
    for (int64_t piece = 0; piece < route_.to.inner.count; ++piece) {
      const int64_t skipped = piece * route_.to.pieceBytes;
      store(route_.to.at(i, piece), elements + skipped,
            std::min(route_.to.pieceBytes, shape_.n * elementBytes_ - skipped));
    }
  }

  void store(int64_t at, const std::byte* data, int64_t bytes) const {
    const std::span<const std::byte> arriving(data, static_cast<size_t>(bytes));
    if (combine_ != nullptr) {
      combine_({destination_.data(at), arriving.size()}, arriving);
    } else {
      std::memcpy(destination_.data(at), arriving.data(), arriving.size());
    }
    destination_.mark(at, bytes, true);
  }

  OutputPart part_;
  OutputShape shape_;
  int64_t elementBytes_;
  Route route_;
  Combine combine_;
  ByteWindow source_;
  ByteWindow destination_;
  const std::byte* words_ = nullptr;
};

/// Calls `visit` with each part of each matrix.
void forEachPart(const CubeOperand& to, const CubeOperand& from, const SumsOutput& output, const auto& visit) {
  // In Nz, the last 16 columns of bytes have no others to merge with, and stay a block of their own.
  const auto visitBlocks = [&](OutputPart part) {
    const int64_t merged = (part.shape.n + kFractalSide - 1) / (2 * kFractalSide) * 2 * kFractalSide;
    if (part.shape.layout == OutputLayout::Nz && to.bits() == 8 && merged < part.shape.n) {
      OutputPart last = part.columnsFrom(merged, part.to.plusBytes(merged / (2 * kFractalSide) * part.shape.dstStride));
      last.shape.layout = OutputLayout::Nd;
      last.shape.dstStride = kFractalSide;
      visit(last);
      part.shape.n = merged;
    }
    if (part.shape.n != 0) {
      visit(part);
    }
  };
  for (int64_t matrix = 0; matrix < output.matrices; ++matrix) {
    const int64_t skipped = byteCount(to.type, matrix * output.dstMatrixStride);
    OutputPart part{to.plusBytes(skipped), from.plusBytes(matrix * output.srcMatrixStride * kSumRowBytes),
                    output.shape};
    if (const auto& half = output.secondHalf; half && half->ofRows) {
      part.shape.m /= 2;
      visitBlocks({half->to.plusBytes(skipped), part.from.plusBytes(part.shape.m * kSumRowBytes), part.shape});
    } else if (half) {
      visitBlocks(part.columnsFrom(part.shape.n / 2, half->to.plusBytes(skipped)));
      part.shape.n /= 2;
    }
    visitBlocks(part);
  }
}

void requireOutputPath(const CubeState& state, const CubeOperand& to, const CubeOperand& from) {
  requirePath(
      state, to, from,
      from.space() == Space::L0c && (to.space() == Space::Gm || to.space() == Space::L1 || to.space() == Space::Ub));
}

}  // namespace

std::span<const SumConversion> sumConversions() {
  using enum DataType;
  using enum SumConversion::Scale;
  static constexpr auto kModes = std::to_array<SumConversion>({
      {"NoQuant", 0, Float, Float, None, true},
      {"NoQuant", 0, Int32, Int32, None, true},
      {"F322F16", 1, Float, Half, None, true},
      {"VQF322HIF8_PRE", 2, Float, Hifloat8, PerColumn, false},
      {"QF322HIF8_PRE", 3, Float, Hifloat8, Scalar, false},
      {"VQS322BF16_PRE", 6, Int32, Bfloat16, PerColumn, false},
      {"QS322BF16_PRE", 7, Int32, Bfloat16, Scalar, false},
      {"VREQ8", 8, Int32, Int8, PerColumn, true},
      {"REQ8", 9, Int32, Int8, Scalar, true},
      {"VDEQF16", 10, Int32, Half, PerColumn, true},
      {"DEQF16", 11, Int32, Half, Scalar, true},
      {"VQF322FP8_PRE", 12, Float, Fp8E4m3, PerColumn, false},
      {"QF322FP8_PRE", 13, Float, Fp8E4m3, Scalar, false},
      {"VQF322F32_PRE", 14, Float, Float, PerColumn, false},
      {"QF322F32_PRE", 15, Float, Float, Scalar, false},
      {"F322BF16", 16, Float, Bfloat16, None, true},
      {"VQF322B8_PRE", 23, Float, Int8, PerColumn, true},
      {"QF322B8_PRE", 24, Float, Int8, Scalar, true},
      {"VQF322F16_PRE", 31, Float, Half, PerColumn, false},
      {"QF322F16_PRE", 32, Float, Half, Scalar, false},
      {"VQF322BF16_PRE", 33, Float, Bfloat16, PerColumn, false},
      {"QF322BF16_PRE", 34, Float, Bfloat16, Scalar, false},
  });
  return kModes;
}

const SumConversion& requireSumConversion(const CubeState& state, int64_t number, const CubeOperand& to,
                                          const CubeOperand& from) {
  const SumConversion* named = nullptr;
  for (const SumConversion& mode : sumConversions()) {
    if (mode.number != number) {
      continue;
    }
    named = &mode;
    if (!mode.on2201) {
      requireChip(state, Chip::Ascend3510, mode.name);
    }
    if (mode.sums == from.type && mode.output == (to.type == DataType::Uint8 ? DataType::Int8 : to.type)) {
      return mode;
    }
  }
  if (named == nullptr) {
    refuse(CubeFault::Kind::Unsupported, "quantPre", "quantisation mode ", number, " is unsupported");
  }
  refuse(CubeFault::Kind::Type, "quantPre", "quantPre is ", named->name, ", which does not make ", name(to.type),
         " from sums of ", name(from.type));
}

void writeSums(CubeState& state, const CubeOperand& to, const CubeOperand& from, const SumsOutput& output) {
  const OutputShape& shape = output.shape;
  requireOutputPath(state, to, from);
  requireInRange("nSize", shape.n, 0, kWidestRow - 1);
  if (shape.layout == OutputLayout::SplitNz) {
    requireType(state, to, to.type == DataType::Float, "a channel split");
  }
  if (output.secondHalf && output.secondHalf->ofRows) {
    requireMultiple("mSize", shape.m, 2, " to be split between two vector cores");
  } else if (output.secondHalf) {
    requireMultiple("nSize", shape.n, 2 * kFractalSide, " to be split between two vector cores");
  }
  if (shape.m == 0 || shape.n == 0) {
    return;
  }
  // A refused instruction changes nothing, so all parts are checked before any is written.
  std::vector<PartWriter> writers;
  forEachPart(to, from, output, [&](const OutputPart& part) { writers.emplace_back(state, part, output); });
  for (int64_t matrix = 0; matrix < output.matrices; ++matrix) {
    passUnitFlag(state, from.plusBytes(matrix * output.srcMatrixStride * kSumRowBytes),
                 sumFractals(shape.m, shape.n, shape.srcStride), output.unitFlag, true);
  }
  for (const PartWriter& writer : writers) {
    writer.write(state, output);
  }
}

void fixpipe(CubeState& state, const CubeOperand& to, const CubeOperand& from, const FixpipeParams& params,
             const std::optional<CubeOperand>& words) {
  requireInRange(params);
  requireOutputPath(state, to, from);
  requireConversion(state, to, from);
  if (params.nz != 0 && to.bits() == 8 && params.n % (2 * kFractalSide) != 0) {
    refuse(CubeFault::Kind::Unsupported, "nz", "an 8-bit output in NZ needs an n that is a multiple of 32");
  }
  if (const Walk fractals = routeOf(params, to.bits() / 8).from; !fractals.empty()) {
    checkedWindow(state, from, fractals.footprint());
  }
  SumsOutput output{.shape = shapeOf(params, to.bits() / 8),
                    .relu = params.reluEn != 0,
                    .unitFlag = params.unitFlag,
                    .write = {state.registers.atomic, to.type}};
  if (isQuantised(from.type, to.type)) {
    output.scalar = static_cast<uint64_t>(params.deqScalar);
    output.words = words;
  }
  writeSums(state, to, from, output);
}

void fixpipe(CubeState& state, const CubeOperand& to, const CubeOperand& from, const FixpipeV220Params& params,
             bool rowMajor, const std::optional<CubeOperand>& words) {
  requireInRange(params);
  requireOutputPath(state, to, from);
  const SumConversion& mode = requireSumConversion(state, params.quantPre, to, from);
  if (!mode.on2201) {
    refuse(CubeFault::Kind::Unsupported, "quantPre", mode.name, " is unsupported in FixpipeParamsV220");
  }
  if (words.has_value() != (mode.scale == SumConversion::Scale::PerColumn)) {
    refuse(CubeFault::Kind::Type, "quantPre", "quantPre is ", mode.name, ", which takes ", words ? "no" : "a",
           " tensor of quantisation words");
  }
  SumsOutput output{.shape = {params.mSize, params.nSize, params.srcStride, params.dstStride},
                    .relu = params.reluEn != 0,
                    .unitFlag = params.unitFlag,
                    .words = words,
                    .write = {state.registers.atomic, to.type}};
  if (mode.scale == SumConversion::Scale::Scalar) {
    output.scalar = static_cast<uint64_t>(params.deqScalar);
  }
  if (rowMajor) {
    requireInRange("isChannelSplit", params.isChannelSplit, 0, 0);
    output.matrices = params.ndNum;
    output.srcMatrixStride = params.srcNdStride * (state.is3510() ? 1 : kFractalSide);
    output.dstMatrixStride = params.dstNdStride;
  } else {
    output.shape.layout = params.isChannelSplit != 0 ? OutputLayout::SplitNz : OutputLayout::Nz;
    output.shape.dstStride *= state.is3510() ? 1 : elementsPerBlock(to.type);
    requireMultiple("nSize", params.nSize, params.isChannelSplit != 0 ? kFractalSide / 2 : kFractalSide, " for Nz");
  }
  writeSums(state, to, from, output);
}

}  // namespace kfcheck
