// The 3D loads: windows of the img2col matrix, from an image in L1.
#include "model/cube/img2col_matrix.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"
#include "model/cube/transpose.h"

namespace kfcheck {
namespace {

/// Whether X is the image itself, as Nz: a Matmul's operand, loaded with a filter of 1 x 1.
bool isPlainMatrix(const CubeState& state, const Img2colMatrix& x) {
  const FeatureMap& image = x.image;
  return x.filter.filterW == 1 && x.filter.filterH == 1 && x.rows() == image.l1H * image.l1W &&
         image.padLeft + image.padRight + image.padTop + image.padBottom == 0 && x.channels % x.c0 == 0 &&
         state.registers.boundary == 0;
}

/// Rows or columns of X.
struct Interval {
  int64_t begin, end;
};

/// The whole planes of the image that hold these columns, or just these rows of them if that is all that is read.
Walk imageBytes(const CubeState& state, DataType type, const Img2colMatrix& x, Interval rows, Interval columns) {
  const int64_t begin = byteCount(type, x.column(std::min(columns.begin, x.columns() - 1)).planeStart);
  const int64_t end = byteCount(type, x.planeEnd(x.column(std::min(columns.end, x.columns()) - 1)));
  if (!isPlainMatrix(state, x)) {
    return {begin, {}, {}, end - begin};
  }
  const int64_t planeBytes = x.rows() * kBlockBytes;
  const int64_t top = std::min(rows.begin, x.rows() - 1);
  return {begin + top * kBlockBytes,
          {(end - begin) / planeBytes, planeBytes},
          {},
          (std::min(rows.end, x.rows()) - top) * kBlockBytes};
}

/// Reads elements of X from some of the image's bytes.
class ImageReader {
 public:
  ImageReader(CubeState& state, const CubeOperand& image, const Img2colMatrix& x, Interval rows, Interval columns)
      : x_(x),
        rows_(x.rows()),
        placesAcross_(x.placesAcross()),
        bits_(image.bits()),
        padValue_(state.registers.padValue),
        boundary_(state.registers.boundary * 8 / bits_),
        origin_(boundary_ != 0 ? image.offset * 8 / bits_ : 0),
        window_(open(state, image, imageBytes(state, image.type, x, rows, columns),
                     x.planeEnd(x.column(std::min(columns.end, x.columns()) - 1)))) {}

  [[nodiscard]] const ByteWindow& window() const { return window_; }

  /// Rows past the end of X are left undefined.
  void copy(const ByteWindow& to, int64_t index, int64_t row, const Img2colMatrix::Column& column) const {
    if (row >= rows_) {
      return;
    }
    int64_t source = x_.source(row / placesAcross_, row % placesAcross_, column);
    const bool padding = source == Img2colMatrix::kPadding;
    source = boundary_ != 0 ? (origin_ + source) % boundary_ : source;
    const int64_t bytes = (bits_ + 7) / 8;
    to.setElement(index, bits_, padding ? padValue_ : window_.element(source, bits_));
    to.mark(index * bits_ / 8, bytes, padding || !window_.firstUndefined(source * bits_ / 8, bytes));
  }

 private:
  static ByteWindow open(CubeState& state, const CubeOperand& image, const Walk& read, int64_t elements) {
    const int64_t bytes = byteCount(image.type, elements);
    const int64_t boundary = state.registers.boundary;
    if (boundary == 0) {
      const ByteWindow window = checkedWindow(state, image, Footprint{0, bytes});
      noteAccess(state, image, read);
      return window;
    }
    openOperand(state, image, Footprint{0, std::clamp<int64_t>(boundary - image.offset, 0, bytes)});
    return openOperand(state, state.view(Space::L1, image.type), Footprint{0, boundary});
  }

  const Img2colMatrix& x_;
  int64_t rows_, placesAcross_, bits_;
  uint32_t padValue_;
  /// Both in elements of L1.
  int64_t boundary_, origin_;
  ByteWindow window_;
};

/// A load leaves the rest of a partly filled fractal undefined.
ByteWindow openFractals(const CubeState& state, const CubeOperand& to, const Walk& fractals) {
  const ByteWindow window = openOperand(state, to, fractals, Use::Write);
  requireDisjoint(fractals, "dstStride");
  for (int64_t i = 0; i < fractals.outer.count * fractals.inner.count; ++i) {
    window.setMasks(fractals.at(i / fractals.inner.count, i % fractals.inner.count), kFractalSide, 0);
  }
  return window;
}

void requireFilterFits(const Img2colMatrix& x) {
  if (x.rows() == 0) {
    const char* field = x.placesDown() == 0 ? "filterH" : "filterW";
    refuse(CubeFault::Kind::Range, field, "with this ", field,
           " and dilation the filter is larger than the padded image");
  }
}

FeatureMap featureMapOf(CubeState& state, FmatrixMode mode, const FeatureMap& given, int64_t padValue,
                        RegisterWrites writes) {
  std::optional<FeatureMap>& image = state.registers.featureMaps[ordinal(mode)];
  if (writes.featureMap) {
    image = given;
  }
  if (writes.padValue) {
    state.registers.padValue = static_cast<uint32_t>(padValue);
  }
  if (!image) {
    refuse(CubeFault::Kind::Undefined, "SetFmatrix", "the load takes its image size from the ",
           mode == FmatrixMode::Left ? "left" : "right", " registers, which no SetFmatrix has written");
  }
  return *image;
}

/// One axis of the windows that a V2 load joins.
struct WindowAxis {
  int64_t start, extension;
  int64_t repeats = 1, stride = 0;

  [[nodiscard]] int64_t size() const { return repeats * extension; }
  [[nodiscard]] int64_t at(int64_t index) const { return start + index / extension * stride + index % extension; }
  [[nodiscard]] int64_t end() const { return at(size() - 1) + 1; }

  void require(const char* field, int64_t limit, int64_t unit, bool mayBeRagged) const {
    // Loads move whole fractals from where the window starts, so its last one may overhang the matrix.
    const int64_t overhang = start < limit ? start + roundUp(limit - start, unit) : 0;
    if (end() > std::max(roundUp(limit, unit), overhang)) {
      refuse(CubeFault::Kind::Range, field, "with this ", field, " the window ends at ", end(),
             ", but the img2col matrix ends at ", limit);
    }
    if (!mayBeRagged && start + extension <= roundUp(limit, unit) - unit) {
      requireMultiple(field, extension, unit, " unless the window reaches the last fractal");
    }
  }
};

void requireV2Form(const CubeState& state, const CubeOperand& to, const CubeOperand& from,
                   const Load3dV2Params& params) {
  requireInRange(params);
  requirePath(state, to, from, from.space() == Space::L1 && isL0Input(to.space()));
  requireSameWidth(to, from);
  const int64_t bits = to.bits();
  const bool narrowFits = state.is3510() ? bits == 8 : to.space() == Space::L0a;
  requireType(state, to, bits <= 32 && (bits >= 16 || narrowFits), "img2col");
  if (params.options.enTranspose != 0 && to.space() == Space::L0a) {
    requireType(state, to, bits >= 16 || state.is3510(), "enTranspose");
  }
  if (params.options.enSmallK != 0) {
    refuse(CubeFault::Kind::Unsupported, "enSmallK", "enSmallK is unsupported: the vendor has withdrawn it");
  }
  const int64_t c0 = elementsPerBlock(to.type);
  const int64_t rest = params.options.channelSize % c0;
  if (rest != 0 && (rest < (bits == 4 ? 8 : 4) || (rest & (rest - 1)) != 0)) {
    refuse(CubeFault::Kind::Range, "channelSize", "channelSize is ", params.options.channelSize, "; modulo ", c0,
           " it must be 0, or a power of two from ", bits == 4 ? 8 : 4);
  }
  requireMultiple("kStartPt", params.kStartPt, c0);
  requireMultiple("kExtension", params.kExtension, bits == 4 ? 2 : 1, " for int4");
}

/// The outer stride goes along M or N, and the inner one along K.
Walk windowFractals(const CubeState& state, const CubeOperand& to, int64_t outer, int64_t depth, bool transposed) {
  const int64_t c0 = elementsPerBlock(to.type);
  const bool toA = to.space() == Space::L0a;
  const int64_t kBlocks = ceilDiv(toA && transposed ? roundUp(depth, kFractalSide) : depth, c0);
  if (!state.is3510()) {
    return toA ? zzFractals(fractalsFor(outer), kBlocks, kBlocks)
               : nzFractals(fractalsFor(outer), kBlocks, fractalsFor(outer));
  }
  if (state.registers.repeat.dstStride == 0) {
    refuse(CubeFault::Kind::Range, "dstStride", "dstStride is 0; chip 3510 needs SetLoadDataRepeat to give it first");
  }
  return nzFractals(fractalsFor(outer), kBlocks, state.registers.repeat.dstStride);
}

/// Moves a window of a plain matrix by whole blocks or squares. Returns false if it does not consist of such.
bool moveInBlocks(const ByteWindow& to, const Walk& fractals, const ByteWindow& image, const Img2colMatrix& x,
                  const WindowAxis& rows, const WindowAxis& columns, bool transposed) {
  const int64_t planeBytes = x.rows() * kBlockBytes;
  const auto sourceOf = [&](int64_t i, int64_t j) {
    return (columns.start + j) / x.c0 * planeBytes + (rows.start + i) * kBlockBytes;
  };
  const int64_t side = transposed ? std::max(kFractalSide, x.c0) : x.c0;
  if (rows.repeats != 1 || columns.repeats != 1 || columns.extension % side != 0 || rows.end() > x.rows() ||
      (transposed && rows.extension % side != 0)) {
    return false;
  }
  // The fractals of a square of 32-bit elements lie side by side, and the others one above the other.
  const bool sideBySide = x.c0 < kFractalSide;
  for (int64_t j = 0; j < columns.extension; j += side) {
    for (int64_t i = 0; i < rows.extension; i += transposed ? side : kFractalSide) {
      if (transposed) {
        transposeSquare(
            {to, fractals.at(j / kFractalSide, i / x.c0), sideBySide ? fractals.inner.bytes : fractals.outer.bytes},
            {image, sourceOf(i, j), sideBySide ? planeBytes : kFractalBytes}, 8 * kBlockBytes / x.c0);
      } else if (const int64_t at = fractals.at(i / kFractalSide, j / x.c0); i + kFractalSide <= rows.extension) {
        to.copyFractal(at, image, sourceOf(i, j));
      } else {
        to.copy(at, image, sourceOf(i, j), (rows.extension - i) * kBlockBytes);
      }
    }
  }
  return true;
}

}  // namespace

void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dV2Params& params,
              RegisterWrites writes) {
  requireV2Form(state, to, from, params);
  const Load3dOptions& options = params.options;
  const int64_t c0 = elementsPerBlock(to.type);
  Img2colMatrix x{
      featureMapOf(state, static_cast<FmatrixMode>(options.fMatrixCtrl), params.image, params.padValue, writes),
      params.filter, options.channelSize, c0};
  x.filter.filterW += 256 * options.filterSizeW;
  x.filter.filterH += 256 * options.filterSizeH;

  const RepeatParams& repeat = state.registers.repeat;
  WindowAxis rows{params.mStartPt, params.mExtension};
  WindowAxis columns{params.kStartPt, params.kExtension};
  WindowAxis& repeated = repeat.repeatMode == 0 ? rows : columns;
  repeated.repeats = repeat.repeatTime;
  repeated.stride = repeat.repeatStride * (repeat.repeatMode == 0 ? kFractalSide : c0);
  if (x.image.l1H == 0 || x.image.l1W == 0 || x.columns() == 0 || rows.size() == 0 || columns.size() == 0) {
    return;
  }
  requireFilterFits(x);
  rows.require("mExtension", x.rows(), kFractalSide, to.bits() == 32);
  columns.require("kExtension", x.columns(), c0, false);

  const bool transposed = to.space() == Space::L0b || options.enTranspose != 0;
  const Walk fractals = transposed ? windowFractals(state, to, columns.size(), rows.size(), true)
                                   : windowFractals(state, to, rows.size(), columns.size(), false);
  const ImageReader image(state, from, x, {rows.start, rows.end()}, {columns.start, columns.end()});
  const ByteWindow window = openFractals(state, to, fractals);
  if (isPlainMatrix(state, x) && moveInBlocks(window, fractals, image.window(), x, rows, columns, transposed)) {
    return;
  }
  for (int64_t j = 0; j < columns.size(); ++j) {
    if (columns.at(j) >= x.columns()) {
      continue;
    }
    const Img2colMatrix::Column column = x.column(columns.at(j));
    for (int64_t i = 0; i < rows.size(); ++i) {
      const int64_t outer = transposed ? j : i;
      const int64_t k = transposed ? i : j;
      const int64_t block = fractals.at(outer / kFractalSide, k / c0) / kBlockBytes + outer % kFractalSide;
      image.copy(window, block * c0 + k % c0, rows.at(i), column);
    }
  }
}

void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dProParams& params) {
  requireInRange(params);
  if (params.options.enTranspose != 0 && to.space() == Space::L0a) {
    requireType(state, to, to.type == DataType::Half, "enTranspose in LoadData3DParamsV2Pro");
  }
  const auto extent = [&](int index) { return params.extConfig >> 16 * index & 0xFFFF; };
  const auto filter = [&](int index) { return params.filterConfig >> 8 * index & 0xFF; };
  loadData(state, to, from,
           Load3dV2Params{.filter = {filter(0), filter(1), filter(2), filter(3), filter(4), filter(5)},
                          .options = params.options,
                          .kExtension = extent(0),
                          .mExtension = extent(1),
                          .kStartPt = extent(2),
                          .mStartPt = extent(3)},
           {.featureMap = false, .padValue = false});
}

void loadData(CubeState& state, const CubeOperand& to, const CubeOperand& from, const Load3dV1Params& params,
              RegisterWrites writes) {
  requireInRange(params);
  requirePath(state, to, from, from.space() == Space::L1 && isL0Input(to.space()));
  requireSameWidth(to, from);
  requireType(state, to, to.type == DataType::Half || to.type == DataType::Int8 || to.type == DataType::Uint8,
              "LoadData3DParamsV1");
  if (params.cSize != 0) {
    refuse(CubeFault::Kind::Unsupported, "cSize", "cSize 1 is unsupported: its layout is not documented");
  }
  const int64_t c0 = elementsPerBlock(to.type);
  const FilterWalk& filter = params.filter;
  // The instruction does not say how many channels there are: as many as it walks through.
  const Img2colMatrix x{featureMapOf(state, FmatrixMode::Left, params.image, params.padValue, writes), filter,
                        (params.c1Index + params.repeatTime) * c0, c0};
  requireInRange(x.image);
  requireFilterFits(x);
  const auto placeOf = [](const char* field, int64_t corner, int64_t pad, int64_t stride, int64_t places) {
    if (corner < -pad || (corner + pad) % stride != 0 || (corner + pad) / stride >= places) {
      refuse(CubeFault::Kind::Range, field, field, " is ", corner, ", where no window of the filter starts");
    }
    return (corner + pad) / stride;
  };
  const int64_t firstRow =
      placeOf("leftTopH", params.leftTopH, x.image.padTop, filter.strideH, x.placesDown()) * x.placesAcross() +
      placeOf("leftTopW", params.leftTopW, x.image.padLeft, filter.strideW, x.placesAcross());
  if (params.fetchFilterW >= filter.filterW || params.fetchFilterH >= filter.filterH) {
    const char* field = params.fetchFilterW >= filter.filterW ? "fetchFilterW" : "fetchFilterH";
    refuse(CubeFault::Kind::Range, field, field, " lies outside the filter");
  }
  const int64_t firstTap =
      (params.c1Index * filter.filterH + params.fetchFilterH) * filter.filterW + params.fetchFilterW;
  const int64_t tapStep = params.repeatMode == 0 ? 1 : 0;

  const Walk fractals{0, fractalStride(params.repeatTime, params.jumpStride)};
  const ImageReader image(state, from, x, {0, x.rows()},
                          {firstTap * c0, (firstTap + (params.repeatTime - 1) * tapStep + 1) * c0});
  const ByteWindow window = openFractals(state, to, fractals);
  for (int64_t r = 0; r < params.repeatTime; ++r) {
    for (int64_t j = 0; j < c0; ++j) {
      const Img2colMatrix::Column column = x.column((firstTap + r * tapStep) * c0 + j);
      for (int64_t i = 0; i < kFractalSide; ++i) {
        image.copy(window, (fractals.at(r) / kBlockBytes + i) * c0 + j, firstRow + r * (1 - tapStep) * kFractalSide + i,
                   column);
      }
    }
  }
}

}  // namespace kfcheck
