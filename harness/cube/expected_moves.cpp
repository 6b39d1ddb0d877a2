// What the instructions that only move elements should do.
#include "harness/cube/expectation.h"

namespace kfcheck {

void Expectation::moveFractals() {
  const auto p = call_.params<Load2dParams>();
  const int64_t fractal = 16 * c0();
  for (int64_t r = 0; r < p.repeatTimes; ++r) {
    const int64_t from = p.startIndex + (p.addrMode != 0 ? -r : r) * p.srcStride;
    for (int64_t i = 0; i < fractal; ++i) {
      expected_.set(r * (p.dstGap + 1) * fractal + (p.ifTranspose != 0 ? i % 16 * 16 + i / 16 : i),
                    source_.at(from * fractal + i));
    }
  }
}

void Expectation::moveRectangle() {
  const auto p = call_.params<Load2dV2Params>();
  const auto nz = [&](int64_t row, int64_t column, int64_t stride) {
    return (column / c0() * stride * 16 + row) * c0() + column % c0();
  };
  // An accepted load that does anything starts within 2^32 fractals.
  const int64_t first = std::min<int64_t>(p.kStartPosition * std::abs(p.srcStride), UINT32_MAX) + p.mStartPosition;
  for (int64_t r = 0; r < 16 * p.mStep; ++r) {
    for (int64_t c = 0; c < c0() * p.kStep; ++c) {
      expected_.set(p.ifTranspose != 0 ? nz(c, r, p.dstStride) : nz(r, c, p.dstStride),
                    source_.at(first * 16 * c0() + nz(r, c, p.srcStride)));
    }
  }
}

void Expectation::moveScales() {
  const auto p = call_.params<LoadMxParams>(1);
  const TensorImage scales(call_.operands[2], TensorImage::Moment::Live);
  for (int64_t x = 0; x < p.xStep; ++x) {
    for (int64_t byte = 0; byte < 32 * p.yStep; ++byte) {
      before_->set(32 * x * p.dstStride + byte,
                   scales.at(32 * ((p.xStartPosition + x) * p.srcStride + p.yStartPosition) + byte));
    }
  }
}

void Expectation::moveSquares() {
  const auto p = call_.params<TransposeV2Params>();
  const int64_t fractal = 16 * c0();
  const int64_t side = std::max<int64_t>(16, c0());
  const int64_t unit = call_.op == CubeOp::TransposeV2 ? fractal : side * side;
  const auto inSquare = [&](int64_t row, int64_t column, int64_t gap) {
    return (c0() == 8 ? column / 8 : row / 16) * (gap + 1) * fractal + row % 16 * c0() + column % c0();
  };
  for (int64_t r = 0; r < p.repeatTimes; ++r) {
    const int64_t from = (p.startIndex + (p.addrMode != 0 ? -r : r) * p.srcStride) * unit;
    for (int64_t i = 0; i < side * side; ++i) {
      expected_.set(r * (p.dstGap + 1) * fractal + inSquare(i % side, i / side, p.dstFracGap),
                    source_.at(from + inSquare(i / side, i % side, p.srcFracGap)));
    }
  }
}

void Expectation::copy() {
  const auto p = call_.params<BurstParams>();
  const bool bursts = call_.op == CubeOp::CopyBursts;
  if (call_.operands[0].space() == Space::BiasTable && source_.type() != expected_.type()) {
    for (int64_t i = 0; i < (bursts ? 16 * p.blockCount * p.blockLen : call_.copiedElements()); ++i) {
      const double value = source_.value(i);
      source_.at(i) ? allow(i, std::isnan(value) ? kAnything : Bounds{value, value}) : expected_.set(i, std::nullopt);
    }
    return;
  }
  const int64_t length = bursts ? 32 * p.blockLen : byteCount(source_.type(), call_.copiedElements());
  for (TensorImage* image : {&source_, &expected_}) {
    image->reinterpret(DataType::Uint8);
  }
  for (int64_t burst = 0; burst < (bursts ? p.blockCount : 1); ++burst) {
    for (int64_t byte = 0; byte < length; ++byte) {
      expected_.set(burst * (length + 32 * p.dstStride) + byte, source_.at(burst * (length + 32 * p.srcStride) + byte));
    }
  }
  expected_.reinterpret(actual_.type());
}

void Expectation::copyToNz() {
  const auto p = call_.params<NdToNzParams>();
  for (int64_t matrix = 0; matrix < p.ndNum; ++matrix) {
    for (int64_t row = 0; row < p.nValue; ++row) {
      for (int64_t column = 0; column < roundUp(p.dValue, c0()); ++column) {
        expected_.set(
            matrix * p.dstNzMatrixStride + (column / c0() * p.dstNzC0Stride + row * p.dstNzNStride) * c0() +
                column % c0(),
            column < p.dValue ? source_.at(matrix * p.srcNdMatrixStride + row * p.srcDValue + column) : Bits{});
      }
    }
  }
}

void Expectation::fill() {
  const auto p = call_.params<FillParams>();
  const int64_t block = call_.operands[0].space() == Space::L1 ? c0() : 16 * c0();
  for (int64_t r = 0; r < p.repeatTimes; ++r) {
    for (int64_t i = 0; i < p.blockNum * block; ++i) {
      expected_.set(r * (p.blockNum + p.dstGap) * block + i, static_cast<Bits>(p.initValue));
    }
  }
}

}  // namespace kfcheck
