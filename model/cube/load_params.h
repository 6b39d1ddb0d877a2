// The parameters of the load instructions, with the vendor's field names and defaults.
//
// Every field is 64 bits wide, so that a value which the real field would truncate is seen and refused.
// `fields` calls `visit(name, field, lowest, highest)` for each.
#pragma once

#include <cstdint>

namespace kfcheck {

struct Load2dParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, sid = 0, dstGap = 0, ifTranspose = 0, addrMode = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("startIndex", self.startIndex, 0, 65535);
    visit("repeatTimes", self.repeatTimes, 0, 255);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("sid", self.sid, 0, 0);
    visit("dstGap", self.dstGap, 0, 65535);
    visit("ifTranspose", self.ifTranspose, 0, 1);
    visit("addrMode", self.addrMode, 0, 1);
  }
};

struct Load2dV2Params {
  int64_t mStartPosition = 0, kStartPosition = 0, mStep = 0, kStep = 0, srcStride = 0, dstStride = 0, ifTranspose = 0,
          sid = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("mStartPosition", self.mStartPosition, 0, UINT32_MAX);
    visit("kStartPosition", self.kStartPosition, 0, UINT32_MAX);
    visit("mStep", self.mStep, 0, 255);
    visit("kStep", self.kStep, 0, 255);
    visit("srcStride", self.srcStride, INT32_MIN, INT32_MAX);
    visit("dstStride", self.dstStride, 0, 65535);
    visit("ifTranspose", self.ifTranspose, 0, 1);
    visit("sid", self.sid, 0, 0);
  }
};

struct LoadMxParams {
  int64_t xStartPosition = 0, yStartPosition = 0, xStep = 0, yStep = 0, srcStride = 0, dstStride = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("xStartPosition", self.xStartPosition, 0, 65535);
    visit("yStartPosition", self.yStartPosition, 0, 65535);
    visit("xStep", self.xStep, 0, 255);
    visit("yStep", self.yStep, 0, 255);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("dstStride", self.dstStride, 0, 65535);
  }
};

struct TransposeParams {
  int64_t startIndex = 0, repeatTimes = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, addrMode = 0;

  static constexpr void fields(auto& self, auto&& visit, int64_t fewestRepeats = 0) {
    visit("startIndex", self.startIndex, 0, 65535);
    visit("repeatTimes", self.repeatTimes, fewestRepeats, 255);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("dstGap", self.dstGap, 0, 65535);
    visit("dstFracGap", self.dstFracGap, 0, 65535);
    visit("addrMode", self.addrMode, 0, 1);
  }
};

/// startIndex and srcStride count fractals here, not squares.
struct TransposeV2Params : TransposeParams {
  int64_t srcFracGap = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    TransposeParams::fields(self, visit, 1);
    visit("srcFracGap", self.srcFracGap, 0, 65535);
  }
};

/// One of the two register sets that describe the image of an img2col load.
struct FeatureMap {
  int64_t l1H = 0, l1W = 0, padLeft = 0, padRight = 0, padTop = 0, padBottom = 0;

  static constexpr void fields(auto& self, auto&& visit, int64_t smallest = 1) {
    visit("l1H", self.l1H, smallest, 32767);
    visit("l1W", self.l1W, smallest, 32767);
    visit("padList[0]", self.padLeft, 0, 255);
    visit("padList[1]", self.padRight, 0, 255);
    visit("padList[2]", self.padTop, 0, 255);
    visit("padList[3]", self.padBottom, 0, 255);
  }
};

/// How a filter moves over an image.
struct FilterWalk {
  int64_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;

  static constexpr void fields(auto& self, auto&& visit, int64_t smallest) {
    visit("strideW", self.strideW, 1, 63);
    visit("strideH", self.strideH, 1, 63);
    visit("filterW", self.filterW, smallest, 255);
    visit("filterH", self.filterH, smallest, 255);
    visit("dilationFilterW", self.dilationFilterW, smallest, 255);
    visit("dilationFilterH", self.dilationFilterH, smallest, 255);
  }
};

struct Load3dV1Params {
  FeatureMap image;
  FilterWalk filter{0, 0, 0, 0, 0, 0};
  int64_t c1Index = 0, fetchFilterW = 0, fetchFilterH = 0, leftTopW = 0, leftTopH = 0;
  int64_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0;
  /// The element's bits.
  int64_t padValue = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    FeatureMap::fields(self.image, visit, 0);
    FilterWalk::fields(self.filter, visit, 1);
    visit("c1Index", self.c1Index, 0, 4095);
    visit("fetchFilterW", self.fetchFilterW, 0, 254);
    visit("fetchFilterH", self.fetchFilterH, 0, 254);
    visit("leftTopW", self.leftTopW, -255, 32767);
    visit("leftTopH", self.leftTopH, -255, 32767);
    visit("jumpStride", self.jumpStride, 1, 127);
    visit("repeatMode", self.repeatMode, 0, 1);
    visit("repeatTime", self.repeatTime, 1, 255);
    visit("cSize", self.cSize, 0, 1);
    visit("padValue", self.padValue, 0, UINT32_MAX);
  }
};

/// What the V2 and V2Pro forms spell alike.
struct Load3dOptions {
  int64_t channelSize = 0, enTranspose = 0, enSmallK = 0, filterSizeW = 0, filterSizeH = 0, fMatrixCtrl = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("channelSize", self.channelSize, 0, 65535);
    visit("enTranspose", self.enTranspose, 0, 1);
    visit("enSmallK", self.enSmallK, 0, 1);
    visit("filterSizeW", self.filterSizeW, 0, 1);
    visit("filterSizeH", self.filterSizeH, 0, 1);
    visit("fMatrixCtrl", self.fMatrixCtrl, 0, 1);
  }
};

struct Load3dV2Params {
  FeatureMap image;
  FilterWalk filter;
  Load3dOptions options;
  int64_t kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  /// The element's bits.
  int64_t padValue = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    FeatureMap::fields(self.image, visit, 0);
    FilterWalk::fields(self.filter, visit, 0);
    Load3dOptions::fields(self.options, visit);
    visit("kExtension", self.kExtension, 0, 65535);
    visit("mExtension", self.mExtension, 0, 65535);
    visit("kStartPt", self.kStartPt, 0, 65535);
    visit("mStartPt", self.mStartPt, 0, 32767);
    visit("padValue", self.padValue, 0, UINT32_MAX);
  }
};

struct Load3dProParams {
  Load3dOptions options;
  int64_t extConfig = 0, filterConfig = 0x010101010101;

  static constexpr void fields(auto& self, auto&& visit) {
    Load3dOptions::fields(self.options, visit);
    visit("extConfig", self.extConfig, INT64_MIN, INT64_MAX);
    visit("filterConfig", self.filterConfig, 0, 0xFFFFFFFFFFFF);
  }
};

/// Chip 3510 has dstStride where other chips have `reserved`.
struct RepeatParams {
  int64_t repeatStride = 0, repeatTime = 1, repeatMode = 0, dstStride = 0, reserved = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("repeatStride", self.repeatStride, 0, 65535);
    visit("repeatTime", self.repeatTime, 0, 255);
    visit("repeatMode", self.repeatMode, 0, 1);
    visit("dstStride", self.dstStride, 0, 65535);
    visit("reserved", self.reserved, 0, 0);
  }
};

}  // namespace kfcheck
