// The matrix X that every img2col load reads: a row for each place of the filter, and a column for each of its taps.
// Freestanding: the proof obligations compile it too.
#pragma once

#include "model/cube/params.h"

namespace kfcheck {

struct Img2colMatrix {
  /// The channels that lie together in the image: C0 of them, or the remainder.
  struct Column {
    int64_t planeStart, planeChannels, channel;
    int64_t down, across;
  };
  static constexpr int64_t kPadding = -1;

  FeatureMap image;
  FilterWalk filter;
  int64_t channels = 0;
  int64_t c0 = 0;

  static constexpr int64_t places(int64_t padded, int64_t taps, int64_t dilation, int64_t stride) {
    const int64_t slack = padded - dilation * (taps - 1) - 1;
    return slack < 0 ? 0 : slack / stride + 1;
  }
  [[nodiscard]] constexpr int64_t placesDown() const {
    return places(image.l1H + image.padTop + image.padBottom, filter.filterH, filter.dilationFilterH, filter.strideH);
  }
  [[nodiscard]] constexpr int64_t placesAcross() const {
    return places(image.l1W + image.padLeft + image.padRight, filter.filterW, filter.dilationFilterW, filter.strideW);
  }
  [[nodiscard]] constexpr int64_t rows() const { return placesDown() * placesAcross(); }
  [[nodiscard]] constexpr int64_t columns() const { return channels * filter.filterH * filter.filterW; }

  [[nodiscard]] constexpr Column column(int64_t k) const {
    const int64_t perPlane = c0 * filter.filterH * filter.filterW;
    const int64_t plane = k / perPlane;
    const int64_t width = channels - plane * c0 < c0 ? channels - plane * c0 : c0;
    const int64_t tap = k % perPlane / width;
    return {plane * c0 * image.l1H * image.l1W, width, k % perPlane % width,
            tap / filter.filterW * filter.dilationFilterH - image.padTop,
            tap % filter.filterW * filter.dilationFilterW - image.padLeft};
  }
  /// One past the last element of the image that a column, or any before it, can read.
  [[nodiscard]] constexpr int64_t planeEnd(const Column& column) const {
    return column.planeStart + image.l1H * image.l1W * column.planeChannels;
  }
  /// The index in the image of X's element in this column, for the filter's place (placeDown, placeAcross).
  [[nodiscard]] constexpr int64_t source(int64_t placeDown, int64_t placeAcross, const Column& column) const {
    const int64_t h = placeDown * filter.strideH + column.down;
    const int64_t w = placeAcross * filter.strideW + column.across;
    const bool inside = h >= 0 && h < image.l1H && w >= 0 && w < image.l1W;
    return inside ? column.planeStart + (h * image.l1W + w) * column.planeChannels + column.channel : kPadding;
  }
};

}  // namespace kfcheck
