// The parameters of the instructions other than loads. load_params.h explains the conventions.
#pragma once

#include "model/cube/load_params.h"

namespace kfcheck {

struct MmadParams {
  int64_t m = 0, n = 0, k = 0, cmatrixInitVal = 1, cmatrixSource = 0, isBias = 0, unitFlag = 0, kDirectionAlign = 0,
          disableGemv = 0;
  /// Both chips ignore these.
  int64_t fmOffset = 0, enSsparse = 0, enWinogradA = 0, enWinogradB = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("m", self.m, 0, 4095);
    visit("n", self.n, 0, 4095);
    visit("k", self.k, 0, 4095);
    visit("cmatrixInitVal", self.cmatrixInitVal, 0, 1);
    visit("cmatrixSource", self.cmatrixSource, 0, 1);
    visit("isBias", self.isBias, 0, 1);
    visit("unitFlag", self.unitFlag, 0, 3);
    visit("kDirectionAlign", self.kDirectionAlign, 0, 1);
    visit("disableGemv", self.disableGemv, 0, 1);
    visit("fmOffset", self.fmOffset, INT32_MIN, INT32_MAX);
    visit("enSsparse", self.enSsparse, 0, 1);
    visit("enWinogradA", self.enWinogradA, 0, 1);
    visit("enWinogradB", self.enWinogradB, 0, 1);
  }
};

struct FillParams {
  int64_t repeatTimes = 0, blockNum = 0, dstGap = 0;
  /// The element's bits.
  int64_t initValue = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("repeatTimes", self.repeatTimes, 0, 32767);
    visit("blockNum", self.blockNum, 0, 32767);
    visit("dstGap", self.dstGap, 0, 32767);
    visit("initValue", self.initValue, 0, UINT32_MAX);
  }
};

struct ImageParams {
  int64_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
  int64_t topPadSize = 0, botPadSize = 0, leftPadSize = 0, rightPadSize = 0, sid = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("horizSize", self.horizSize, 2, 4095);
    visit("vertSize", self.vertSize, 2, 4095);
    visit("horizStartPos", self.horizStartPos, 0, 4095);
    visit("vertStartPos", self.vertStartPos, 0, 4095);
    visit("srcHorizSize", self.srcHorizSize, 2, 4095);
    visit("topPadSize", self.topPadSize, 0, 32);
    visit("botPadSize", self.botPadSize, 0, 32);
    visit("leftPadSize", self.leftPadSize, 0, 32);
    visit("rightPadSize", self.rightPadSize, 0, 32);
    visit("sid", self.sid, 0, 0);
  }
};

enum class PixelFormat : uint8_t { Yuv420Sp, Xrgb8888, Rgb888, Yuv400 };
enum class BorderMode : uint8_t { Constant, Edge, Block, Mirror };

/// What SetAippFunctions says about the image of the next LoadImageToLocal.
struct AippParams {
  /// A PixelFormat and a BorderMode.
  int64_t format = 0, paddingMode = 0;
  /// 1 pads each pixel to four channels instead of 32 bytes.
  int64_t cPaddingMode = 0;
  /// By channel: the value of a constant border, and what is subtracted from each sample.
  int64_t paddingValue[4] = {}, dtcMean[4] = {};

  static constexpr void fields(auto& self, auto&& visit) {
    visit("format", self.format, 0, 3);
    visit("paddingMode", self.paddingMode, 0, 3);
    visit("cPaddingMode", self.cPaddingMode, 0, 1);
    constexpr const char* kValues[] = {"paddingValueCh0", "paddingValueCh1", "paddingValueCh2", "paddingValueCh3"};
    constexpr const char* kMeans[] = {"dtcMeanCh0", "dtcMeanCh1", "dtcMeanCh2", "dtcMeanCh3"};
    for (int channel = 0; channel < 4; ++channel) {
      visit(kValues[channel], self.paddingValue[channel], -128, 255);
      visit(kMeans[channel], self.dtcMean[channel], 0, 255);
    }
  }
};

struct WatchParams {
  int64_t enableBit = 0, startAddr = 0, endAddr = 0, isScalarRead = 0, isScalarWrite = 0, isVectorRead = 0,
          isVectorWrite = 0, isMteRead = 0, isMteWrite = 0, isEnable = 0, reserved = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("enableBit", self.enableBit, 0, 3);
    visit("startAddr", self.startAddr, 0, 65535);
    visit("endAddr", self.endAddr, 0, 65535);
    visit("isScalarRead", self.isScalarRead, 0, 1);
    visit("isScalarWrite", self.isScalarWrite, 0, 1);
    visit("isVectorRead", self.isVectorRead, 0, 1);
    visit("isVectorWrite", self.isVectorWrite, 0, 1);
    visit("isMteRead", self.isMteRead, 0, 1);
    visit("isMteWrite", self.isMteWrite, 0, 1);
    visit("isEnable", self.isEnable, 0, 1);
    visit("reserved", self.reserved, 0, 0);
  }
};

/// DataCopyParams. The strides are gaps, and all lengths count 32-byte blocks.
struct BurstParams {
  int64_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("blockCount", self.blockCount, 0, 4095);
    visit("blockLen", self.blockLen, 0, 65535);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("dstStride", self.dstStride, 0, 65535);
  }
};

/// `ndNum` matrices of nValue x dValue. The C0 and N strides count 32-byte blocks, the others elements.
struct NdToNzParams {
  int64_t ndNum = 1, nValue = 0, dValue = 0, srcNdMatrixStride = 0, srcDValue = 0, dstNzC0Stride = 0, dstNzNStride = 1,
          dstNzMatrixStride = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("ndNum", self.ndNum, 0, 4095);
    visit("nValue", self.nValue, 0, 16384);
    visit("dValue", self.dValue, 0, 65535);
    visit("srcNdMatrixStride", self.srcNdMatrixStride, 0, 65535);
    visit("srcDValue", self.srcDValue, 1, 65535);
    visit("dstNzC0Stride", self.dstNzC0Stride, 1, 16384);
    visit("dstNzNStride", self.dstNzNStride, 1, 16384);
    visit("dstNzMatrixStride", self.dstNzMatrixStride, 0, 65535);
  }
};

struct FixpipeParams {
  int64_t m = 0, n = 0;
  /// Rows from one column block of L0C to the next. 0 means m, rounded up to 16.
  int64_t srcStride = 0;
  /// Elements from one ND row, or NZ column block, to the next. 0 packs them.
  int64_t dstStride = 0;
  int64_t nz = 0, reluEn = 0, unitFlag = 0;
  /// The quantisation word of all columns, if the types need one and no vector is given.
  int64_t deqScalar = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("m", self.m, 0, 8192);
    visit("n", self.n, 0, 4095);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("dstStride", self.dstStride, 0, UINT32_MAX);
    visit("nz", self.nz, 0, 1);
    visit("reluEn", self.reluEn, 0, 1);
    visit("unitFlag", self.unitFlag, 0, 3);
    visit("deqScalar", self.deqScalar, INT64_MIN, INT64_MAX);
  }
};

/// The vendor's struct. For Nz, dstStride counts blocks, and srcNdStride counts fractals. On chip 3510 the vendor's
/// wrapper passes both on unconverted, so that they count elements and rows.
struct FixpipeV220Params {
  int64_t nSize = 0, mSize = 0, srcStride = 0, dstStride = 0, quantPre = 0, deqScalar = 0;
  int64_t ndNum = 1, srcNdStride = 0, dstNdStride = 0, reluEn = 0, unitFlag = 0, isChannelSplit = 0;

  static constexpr void fields(auto& self, auto&& visit) {
    visit("nSize", self.nSize, 0, 4095);
    visit("mSize", self.mSize, 0, 65535);
    visit("srcStride", self.srcStride, 0, 65535);
    visit("dstStride", self.dstStride, 0, UINT32_MAX);
    visit("quantPre", self.quantPre, 0, 34);
    visit("deqScalar", self.deqScalar, INT64_MIN, INT64_MAX);
    visit("ndNum", self.ndNum, 0, 65535);
    visit("srcNdStride", self.srcNdStride, 0, 65535);
    visit("dstNdStride", self.dstNdStride, 0, 65535);
    visit("reluEn", self.reluEn, 0, 1);
    visit("unitFlag", self.unitFlag, 0, 3);
    visit("isChannelSplit", self.isChannelSplit, 0, 1);
  }
};

}  // namespace kfcheck
