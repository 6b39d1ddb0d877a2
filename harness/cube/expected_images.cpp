// What the instructions that read an image should do.
#include <bit>

#include "harness/cube/expectation.h"

namespace kfcheck {
namespace {

/// The img2col matrix of an image in L1.
class Unfolded {
 public:
  Unfolded(CubeState& state, const CubeOperand& source, const CubeRegisters& registers, const FeatureMap& image,
           const FilterWalk& filter, int64_t channels, Bits padValue)
      : image_(image),
        filter_(filter),
        channels_(channels),
        padValue_(padValue),
        wrap_(registers.boundary * 8 / source.bits()),
        start_(wrap_ != 0 ? source.offset * 8 / source.bits() : 0),
        pixels_(wrap_ != 0 ? state.view(Space::L1, source.type) : source, TensorImage::Moment::Live),
        down_((image.l1H + image.padTop + image.padBottom - filter.dilationFilterH * (filter.filterH - 1) - 1) /
                  filter.strideH +
              1),
        across_((image.l1W + image.padLeft + image.padRight - filter.dilationFilterW * (filter.filterW - 1) - 1) /
                    filter.strideW +
                1) {}

  [[nodiscard]] int64_t across() const { return across_; }

  [[nodiscard]] TensorImage::Element at(int64_t m, int64_t k) const {
    const int64_t taps = filter_.filterH * filter_.filterW;
    if (m >= down_ * across_ || k >= channels_ * taps) {
      return std::nullopt;
    }
    const int64_t c0 = elementsPerBlock(pixels_.type());
    const int64_t earlier = std::min(k / taps, channels_) / c0 * c0;
    const int64_t together = std::min(c0, channels_ - earlier);
    const int64_t tap = (k - earlier * taps) / together;
    const int64_t h = m / across_ * filter_.strideH + tap / filter_.filterW * filter_.dilationFilterH - image_.padTop;
    const int64_t w = m % across_ * filter_.strideW + tap % filter_.filterW * filter_.dilationFilterW - image_.padLeft;
    if (h < 0 || h >= image_.l1H || w < 0 || w >= image_.l1W) {
      return padValue_;
    }
    const int64_t index = earlier * image_.l1H * image_.l1W + (h * image_.l1W + w) * together + k % together;
    return pixels_.at(wrap_ != 0 ? (start_ + index) % wrap_ : index);
  }

 private:
  FeatureMap image_;
  FilterWalk filter_;
  int64_t channels_;
  Bits padValue_;
  int64_t wrap_, start_;
  TensorImage pixels_;
  int64_t down_, across_;
};

Load3dV2Params unpacked(const Load3dProParams& packed) {
  const auto sizes = std::bit_cast<std::array<uint16_t, 4>>(packed.extConfig);
  const auto filter = std::bit_cast<std::array<uint8_t, 8>>(packed.filterConfig);
  return {{},
          {filter[0], filter[1], filter[2], filter[3], filter[4], filter[5]},
          packed.options,
          sizes[0],
          sizes[1],
          sizes[2],
          sizes[3]};
}

/// The places in the crop that the output shows along one axis. -1 is the constant border.
std::vector<int64_t> withBorders(int64_t before, int64_t size, int64_t after, BorderMode mode) {
  std::vector<int64_t> places;
  for (int64_t i = 0; i < before; ++i) {
    places.push_back(std::array<int64_t, 4>{-1, 0, i, before - 1 - i}[ordinal(mode)]);
  }
  for (int64_t i = 0; i < size; ++i) {
    places.push_back(i);
  }
  for (int64_t i = 0; i < after; ++i) {
    places.push_back(std::array<int64_t, 4>{-1, size - 1, size - after + i, size - 1 - i}[ordinal(mode)]);
  }
  return places;
}

}  // namespace

void Expectation::unfoldV1() {
  const auto p = call_.params<Load3dV1Params>();
  const RegisterWrites writes = call_.registerWrites();
  const FeatureMap image = writes.featureMap ? p.image : registers_.featureMaps[0].value_or(FeatureMap{});
  const Unfolded x(state_, call_.operands[1], registers_, image, p.filter, 8192 * c0(),
                   static_cast<Bits>(writes.padValue ? p.padValue : registers_.padValue));
  const int64_t row =
      (p.leftTopH + image.padTop) / p.filter.strideH * x.across() + (p.leftTopW + image.padLeft) / p.filter.strideW;
  const int64_t tap = (p.c1Index * p.filter.filterH + p.fetchFilterH) * p.filter.filterW + p.fetchFilterW;
  for (int64_t r = 0; r < p.repeatTime; ++r) {
    for (int64_t i = 0; i < 16 * c0(); ++i) {
      expected_.set(r * p.jumpStride * 16 * c0() + i, p.repeatMode == 0
                                                          ? x.at(row + i / c0(), (tap + r) * c0() + i % c0())
                                                          : x.at(row + 16 * r + i / c0(), tap * c0() + i % c0()));
    }
  }
}

void Expectation::unfoldV2() {
  const bool packed = call_.op == CubeOp::Load3dPro;
  Load3dV2Params p = packed ? unpacked(call_.params<Load3dProParams>()) : call_.params<Load3dV2Params>();
  const RegisterWrites writes = packed ? RegisterWrites{false, false} : call_.registerWrites();
  const FeatureMap image =
      writes.featureMap ? p.image : registers_.featureMaps[p.options.fMatrixCtrl != 0 ? 1 : 0].value_or(FeatureMap{});
  p.filter.filterW += p.options.filterSizeW != 0 ? 256 : 0;
  p.filter.filterH += p.options.filterSizeH != 0 ? 256 : 0;
  const RepeatParams& repeat = registers_.repeat;
  const int64_t rows = p.mExtension * (repeat.repeatMode == 0 ? repeat.repeatTime : 1);
  const int64_t columns = p.kExtension * (repeat.repeatMode == 0 ? 1 : repeat.repeatTime);
  const std::array sizes{
      rows, columns, image.l1H, image.l1W, p.options.channelSize, p.filter.filterW, p.filter.filterH};
  if (std::find(sizes.begin(), sizes.end(), 0) != sizes.end()) {
    return;
  }
  const Unfolded x(state_, call_.operands[1], registers_, image, p.filter, p.options.channelSize,
                   static_cast<Bits>(writes.padValue ? p.padValue : registers_.padValue));
  const auto y = [&](int64_t i, int64_t j) {
    return i >= rows || j >= columns
               ? std::nullopt
               : x.at(p.mStartPt + i / p.mExtension * 16 * repeat.repeatStride + i % p.mExtension,
                      p.kStartPt + j / p.kExtension * c0() * repeat.repeatStride + j % p.kExtension);
  };
  const bool toA = call_.operands[0].space() == Space::L0a;
  const bool transposed = !toA || p.options.enTranspose != 0;
  const int64_t height = roundUp<int64_t>(transposed ? columns : rows, 16);
  const int64_t depth = roundUp(transposed ? roundUp<int64_t>(rows, toA ? 16 : 1) : columns, c0());
  for (int64_t outer = 0; outer < height; ++outer) {
    for (int64_t k = 0; k < depth; ++k) {
      const int64_t fractal = toA && !state_.is3510()
                                  ? outer / 16 * (depth / c0()) + k / c0()
                                  : k / c0() * (state_.is3510() ? repeat.dstStride : height / 16) + outer / 16;
      expected_.set((fractal * 16 + outer % 16) * c0() + k % c0(), transposed ? y(k, outer) : y(outer, k));
    }
  }
}

void Expectation::crop() {
  const auto p = call_.params<ImageParams>();
  const ImageSource& source = registers_.image.value();
  const TensorImage first(source.pixels, TensorImage::Moment::Live);
  const TensorImage second(source.chroma.value_or(source.pixels), TensorImage::Moment::Live);
  const auto format = static_cast<PixelFormat>(source.params.format);
  const int64_t channels = format == PixelFormat::Yuv400 ? 1 : (format == PixelFormat::Xrgb8888 ? 4 : 3);
  const int64_t lumaRows = std::max(p.vertStartPos + p.vertSize, source.pixels.bytesLeft() / (3 * p.srcHorizSize) * 2);
  const auto sample = [&](int64_t y, int64_t x, int64_t channel) {
    if (format != PixelFormat::Yuv420Sp) {
      return first.value((y * p.srcHorizSize + x) * channels + channel);
    }
    return channel == 0
               ? first.value(y * p.srcHorizSize + x)
               : second.value(((source.chroma ? 0 : lumaRows) + y / 2) * p.srcHorizSize + x - x % 2 + channel - 1);
  };
  const auto mode = static_cast<BorderMode>(source.params.paddingMode);
  const DataType type = expected_.type();
  const double lowest = type == DataType::Uint8 ? 0 : (type == DataType::Int8 ? -128 : -255);
  int64_t index = 0;
  for (const int64_t y : withBorders(p.topPadSize, p.vertSize, p.botPadSize, mode)) {
    for (const int64_t x : withBorders(p.leftPadSize, p.horizSize, p.rightPadSize, mode)) {
      for (int64_t channel = 0; channel < (source.params.cPaddingMode != 0 ? 4 : c0()); ++channel) {
        double value = 0;
        if (channel < channels) {
          value = x < 0 ? static_cast<double>(source.params.paddingValue[channel])
                        : sample(p.vertStartPos + y, p.horizStartPos + x, channel) -
                              static_cast<double>(source.params.dtcMean[channel]);
        }
        expected_.set(index++, encode(type, std::clamp(value, lowest, type == DataType::Int8 ? 127.0 : 255.0)));
      }
    }
  }
}

}  // namespace kfcheck
