// LoadImageToLocal: crops and pads an image on its way in from GM.
#include "model/cube/instructions.h"
#include "model/cube/numbers.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

/// The place in the crop that an output position shows. Nothing for a constant border.
std::optional<int64_t> placeInCrop(int64_t position, int64_t before, int64_t size, int64_t after, BorderMode mode) {
  const int64_t inside = position - before;
  if (inside >= 0 && inside < size) {
    return inside;
  }
  switch (mode) {
    case BorderMode::Edge:
      return inside < 0 ? 0 : size - 1;
    case BorderMode::Block:
      return inside < 0 ? position : inside - after;
    case BorderMode::Mirror:
      return inside < 0 ? -1 - inside : 2 * size - 1 - inside;
    default:
      return std::nullopt;
  }
}

void requireCrop(const ImageParams& params, PixelFormat format, BorderMode mode) {
  requireMultiple("horizStartPos", params.horizStartPos, 2);
  if (format == PixelFormat::Yuv420Sp) {
    requireMultiple("vertStartPos", params.vertStartPos, 2, " for YUV420SP");
    requireMultiple("srcHorizSize", params.srcHorizSize, 2, " for YUV420SP");
  }
  if (params.horizStartPos + params.horizSize > params.srcHorizSize) {
    refuse(CubeFault::Kind::Range, "horizSize", "the crop ends at pixel ", params.horizStartPos + params.horizSize,
           ", past srcHorizSize");
  }
  const int64_t tallest = std::max(params.topPadSize, params.botPadSize);
  if (mode == BorderMode::Constant && tallest != 0) {
    refuse(CubeFault::Kind::Range, "topPadSize", "a constant border has no topPadSize or botPadSize");
  }
  const bool tooLarge =
      tallest > params.vertSize || std::max(params.leftPadSize, params.rightPadSize) > params.horizSize;
  if (mode >= BorderMode::Block && tooLarge) {
    refuse(CubeFault::Kind::Range, "paddingMode", "a copied or mirrored border is larger than the crop");
  }
}

/// The samples of the source image, down to the last row of the crop.
class SourceImage {
 public:
  SourceImage(const CubeState& state, const ImageSource& source, const ImageParams& params)
      : planar_(static_cast<PixelFormat>(source.params.format) == PixelFormat::Yuv420Sp),
        samples_(std::array<int64_t, 4>{1, 4, 3, 1}[static_cast<size_t>(source.params.format)]),
        width_(params.srcHorizSize),
        pixels_(openOperand(state, source.pixels, Footprint{0, rowsOf(params) * width_ * samples_})),
        chroma_(pixels_) {
    if (planar_) {
      // A lone tensor is the whole image: two thirds luma, and then the chroma.
      const int64_t lumaRows = std::max(rowsOf(params), source.pixels.bytesLeft() / width_ / 3 * 2);
      chroma_ = openOperand(state, source.chroma.value_or(source.pixels.plusBytes(lumaRows * width_)),
                            Footprint{0, ceilDiv<int64_t>(rowsOf(params), 2) * width_});
    }
  }

  [[nodiscard]] int64_t channels() const { return planar_ ? 3 : samples_; }
  [[nodiscard]] int64_t sample(int64_t y, int64_t x, int64_t channel) const {
    return planar_ && channel > 0 ? chroma_.element(y / 2 * width_ + x / 2 * 2 + channel - 1, 8)
                                  : pixels_.element((y * width_ + x) * samples_ + channel, 8);
  }

 private:
  static int64_t rowsOf(const ImageParams& params) { return params.vertStartPos + params.vertSize; }

  bool planar_;
  int64_t samples_;
  int64_t width_;
  ByteWindow pixels_;
  ByteWindow chroma_;
};

uint32_t pixelBits(DataType type, int64_t value) {
  if (type == DataType::Half) {
    return floatToHalf(static_cast<float>(value));
  }
  const int64_t lowest = type == DataType::Int8 ? -128 : 0;
  return static_cast<uint32_t>(std::clamp(value, lowest, lowest + 255));
}

}  // namespace

void loadImageToLocal(CubeState& state, const CubeOperand& to, const ImageParams& params) {
  requireInRange(params);
  if (!state.registers.image) {
    refuse(CubeFault::Kind::Undefined, "SetAippFunctions", "no SetAippFunctions has said where the image is");
  }
  const ImageSource& source = *state.registers.image;
  const AippParams& aipp = source.params;
  requirePath(state, to, source.pixels, to.space() == (state.is3510() ? Space::Ub : Space::L1));
  requireType(state, to,
              to.type == DataType::Half || to.type == DataType::Int8 || (to.type == DataType::Uint8 && state.is3510()),
              "pixels");
  const auto mode = static_cast<BorderMode>(aipp.paddingMode);
  requireCrop(params, static_cast<PixelFormat>(aipp.format), mode);

  const int64_t height = params.topPadSize + params.vertSize + params.botPadSize;
  const int64_t width = params.leftPadSize + params.horizSize + params.rightPadSize;
  const int64_t padded = aipp.cPaddingMode != 0 ? 4 : elementsPerBlock(to.type);
  const Walk all = Walk::run(byteCount(to.type, height * width * padded));
  const SourceImage image(state, source, params);
  const ByteWindow window = openOperand(state, to, all, Use::Write);
  requireUnwatched(state, to, all, &WatchParams::isMteWrite);
  std::memset(window.data(0), 0, static_cast<size_t>(all.pieceBytes));
  window.mark(0, all.pieceBytes, true);
  for (int64_t pixel = 0; pixel < height * width; ++pixel) {
    const auto y = placeInCrop(pixel / width, params.topPadSize, params.vertSize, params.botPadSize, mode);
    const auto x = placeInCrop(pixel % width, params.leftPadSize, params.horizSize, params.rightPadSize, mode);
    for (int64_t channel = 0; channel < image.channels(); ++channel) {
      const int64_t value =
          y && x ? image.sample(params.vertStartPos + *y, params.horizStartPos + *x, channel) - aipp.dtcMean[channel]
                 : aipp.paddingValue[channel];
      window.setElement(pixel * padded + channel, to.bits(), pixelBits(to.type, value));
    }
  }
}

}  // namespace kfcheck
