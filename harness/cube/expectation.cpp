#include "harness/cube/expectation.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

std::string describeElement(const TensorImage& image, int64_t index) {
  return image.at(index) ? fmt::format("{}", image.value(index)) : "undefined";
}

std::optional<std::string> compareImages(const TensorImage& expected, const TensorImage& actual,
                                         std::string_view what) {
  const std::optional<int64_t> index = expected.firstDifference(actual);
  if (!index) {
    return std::nullopt;
  }
  return fmt::format("element {} of {} is {}, and should be {}", *index, what, describeElement(actual, *index),
                     describeElement(expected, *index));
}

int64_t accumulatorIndex(int64_t row, int64_t column, int64_t rows) {
  return (column / 16 * rows + row) * 16 + column % 16;
}

/// One for each column of a Fixpipe.
std::vector<uint64_t> quantisationWords(const CubeCall& call, int64_t columns, int64_t scalar) {
  std::vector<uint64_t> words(static_cast<size_t>(columns), static_cast<uint64_t>(scalar));
  if (call.operands.size() > 2) {
    const TensorImage vector(call.operands[2], TensorImage::Moment::Live);
    for (int64_t j = 0; j < columns; ++j) {
      words[static_cast<size_t>(j)] = static_cast<uint64_t>(vector.at(j).value_or(Bits{}));
    }
  }
  return words;
}

}  // namespace

Expectation::Expectation(CubeState& state, const CubeCall& call)
    : state_(state),
      call_(call),
      registers_(state.registers),
      expected_(call.operands[0], TensorImage::Moment::Frozen),
      actual_(call.operands[0], TensorImage::Moment::Live),
      source_(call.optionalOperand(1).value_or(call.operands[0]), TensorImage::Moment::Live) {
  if (call.op == CubeOp::LoadMx) {
    before_.emplace(scalesOf(state, call.operands[0]), TensorImage::Moment::Frozen);
  } else if (call.op == CubeOp::Mmad || call.op == CubeOp::MmadMx) {
    const bool fromTable = call.params<MmadParams>().cmatrixSource != 0;
    const CubeOperand start = fromTable ? state.view(Space::BiasTable, call.operands[0].type) : call.operands[0];
    before_.emplace(call.optionalOperand(3).value_or(start), TensorImage::Moment::Frozen);
  }
}

std::optional<std::string> Expectation::mismatch() {
  predict();
  if (call_.op == CubeOp::LoadMx) {
    const TensorImage scales(scalesOf(state_, call_.operands[0]), TensorImage::Moment::Live);
    if (std::optional<std::string> wrong = compareImages(*before_, scales, "the scales")) {
      return wrong;
    }
  }
  return compareImages(expected_, actual_, "the destination");
}

void Expectation::predict() {
  switch (call_.op) {
    case CubeOp::Load2d:
      return moveFractals();
    case CubeOp::LoadMx:
      moveScales();
      [[fallthrough]];
    case CubeOp::Load2dV2:
      return moveRectangle();
    case CubeOp::Transpose:
    case CubeOp::TransposeV2:
      return moveSquares();
    case CubeOp::Load3dV1:
      return unfoldV1();
    case CubeOp::Mmad:
    case CubeOp::MmadMx:
      return multiply();
    case CubeOp::Fill:
      return fill();
    case CubeOp::LoadImage:
      return crop();
    case CubeOp::Copy:
    case CubeOp::CopyBursts:
      return copy();
    case CubeOp::CopyToNz:
      return copyToNz();
    case CubeOp::Fixpipe:
      return output();
    case CubeOp::FixpipeV220:
      return outputV220();
    default:
      return unfoldV2();
  }
}

void Expectation::allow(int64_t index, Bounds bounds) {
  const double value = actual_.value(index);

  const bool right = actual_.at(index) && (bounds.isAnything() || (value >= bounds.low && value <= bounds.high));
  expected_.set(index, right ? actual_.at(index) : encode(storageType(expected_.type()), bounds.low));
}

void Expectation::multiply() {
  const auto p = call_.params<MmadParams>();
  if (p.m == 0 || p.n == 0 || p.k == 0) {
    return;
  }
  const int64_t width = elementsPerBlock(source_.type());
  const int64_t rows = roundUp<int64_t>(p.m, 16);
  const int64_t columns = roundUp<int64_t>(p.n, 16);
  const int64_t depth = roundUp(p.k, p.kDirectionAlign != 0 ? std::max<int64_t>(16, width) : width);
  const auto gather = [&](const CubeOperand& operand, int64_t extent, const auto& indexOf) {
    const TensorImage data(operand, TensorImage::Moment::Live);
    std::optional<TensorImage> scales;
    if (call_.op == CubeOp::MmadMx) {
      scales.emplace(scalesOf(state_, operand), TensorImage::Moment::Live);
    }
    const bool shortened = registers_.hf32.enabled && operand.type == DataType::Float;
    const auto bits = static_cast<int>(profile(state_.chip()).hf32FractionBits);
    std::vector<float> values;
    for (int64_t x = 0; x < extent; ++x) {
      for (int64_t k = 0; k < p.k; ++k) {
        const double scale = scales ? scales->value((x / 16 * (p.k / 64) + k / 64) * 32 + x % 16 * 2 + k / 32 % 2) : 1;
        const double value = data.value(indexOf(x, k)) * scale;
        values.push_back(
            static_cast<float>(shortened ? roundToFraction(value, bits, registers_.hf32.tiesAway) : value));
      }
    }
    return values;
  };
  const auto indexInA = [&](int64_t i, int64_t k) {
    if (p.m == 1 && p.disableGemv == 0) {
      return k;
    }
    return state_.is3510() ? (k / width * rows + i) * width + k % width
                           : i / 16 * 16 * depth + (k / width * 16 + i % 16) * width + k % width;
  };
  const auto indexInB = [&](int64_t j, int64_t k) { return (k / width * columns + j) * width + k % width; };

  const bool fromTable =
      call_.operands.size() > 3 ? call_.operands[3].space() == Space::BiasTable : p.cmatrixSource != 0;
  std::vector<double> start(p.cmatrixInitVal != 0 && p.isBias == 0 ? 0 : static_cast<size_t>(p.m * p.n));
  for (int64_t i = 0; i < std::ssize(start); ++i) {
    start[static_cast<size_t>(i)] = before_->value(fromTable ? i % p.n : accumulatorIndex(i / p.n, i % p.n, rows));
  }
  Accumulator sums;
  sums.begin(p.m, p.n, start, expected_.type() == DataType::Int32);
  sums.add({p.m, p.k, false, gather(call_.operands[1], p.m, indexInA)},
           {p.k, p.n, true, gather(call_.operands[2], p.n, indexInB)});
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) {
      const int64_t index = accumulatorIndex(i, j, rows);
      i < p.m&& j < p.n ? allow(index, sums.at(i, j)) : expected_.set(index, std::nullopt);
    }
  }
}

void Expectation::outputSum(int64_t to, int64_t from, bool relu, uint64_t word) {
  const ElementType sums = storageType(source_.type());
  const ElementType type = storageType(expected_.type());
  const bool quantises = isEightBit(type) || (sums == ElementType::Int32 && type != sums);
  const Atomic atomic = call_.operands[0].space() == Space::Gm ? registers_.atomic : Atomic::Store;
  double sum = source_.value(from);
  sum = relu && sum < 0 ? 0 : sum;
  Bounds value = outputOf({sum, sum}, sums, type, quantises ? std::optional(word) : std::nullopt, !state_.is3510());
  if (const double old = expected_.value(to); atomic != Atomic::Store) {
    const double extreme = atomic == Atomic::Max ? std::max(old, value.low) : std::min(old, value.low);
    const double merged = atomic == Atomic::Add ? rounded(type, old + value.low) : extreme;
    value = value.isExact() && !std::isnan(merged) ? Bounds{merged, merged} : kAnything;
  }
  allow(to, value);
}

void Expectation::output() {
  const auto p = call_.params<FixpipeParams>();
  const std::vector<uint64_t> words = quantisationWords(call_, p.n, p.deqScalar);
  const int64_t rows = roundUp<int64_t>(p.m, 16);
  const int64_t width = bitsOf(expected_.type()) == 8 ? 32 : 16;
  const int64_t packed = p.nz != 0 ? rows * width : p.n;
  const int64_t stride = p.dstStride != 0 ? p.dstStride : packed;
  for (int64_t i = 0; i < p.m; ++i) {
    for (int64_t j = 0; j < p.n; ++j) {
      outputSum(p.nz != 0 ? j / width * stride + i * width + j % width : i * stride + j,
                accumulatorIndex(i, j, p.srcStride != 0 ? p.srcStride : rows), p.reluEn != 0,
                words[static_cast<size_t>(j)]);
    }
  }
}

void Expectation::outputV220() {
  const auto p = call_.params<FixpipeV220Params>();
  const std::vector<uint64_t> words = quantisationWords(call_, p.nSize, p.deqScalar);
  const bool rowMajor = call_.values[1][0] != 0;
  const int64_t usual = bitsOf(expected_.type()) == 8 ? 32 : 16;
  const int64_t width = p.isChannelSplit != 0 ? 8 : usual;
  const int64_t blockStride = state_.is3510() ? p.dstStride : p.dstStride * c0();
  for (int64_t matrix = 0; matrix < (rowMajor ? p.ndNum : 1); ++matrix) {
    const int64_t firstSum = matrix * p.srcNdStride * (state_.is3510() ? 16 : 256);
    for (int64_t i = 0; i < p.mSize; ++i) {
      for (int64_t j = 0; j < p.nSize; ++j) {
        const int64_t blockWidth = std::min(width, p.nSize - j / width * width);
        outputSum(rowMajor ? matrix * p.dstNdStride + i * p.dstStride + j
                           : j / width * blockStride + i * blockWidth + j % width,
                  firstSum + accumulatorIndex(i, j, p.srcStride), p.reluEn != 0, words[static_cast<size_t>(j)]);
      }
    }
  }
}

}  // namespace kfcheck
