#include <bit>

#include "model/cube/numbers.h"
#include "tests/cube/decoder_bench.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;

DecoderBench::Given floats(uint64_t at) { return DecoderBench::pointer(Element::Float, at); }
DecoderBench::Given halves(uint64_t at) { return DecoderBench::pointer(Element::Half, at); }
DecoderBench::Given signedBytes(uint64_t at) { return DecoderBench::pointer(Element::Int8, at); }

/// 16 x 32 sums, of which the one in row i and column j is 100 i + j.
void fillSums(DecoderBench& core) {
  const std::span<float> sums = core.at<float>(Space::L0c, 0, 512);
  for (size_t i = 0; i < sums.size(); ++i) {
    const size_t row = i % 256 / 16;
    const size_t column = i / 256 * 16 + i % 16;
    sums[i] = static_cast<float>(row * 100 + column);
  }
}

/// Chip 3510's form. `choice` is the cache mode, or for UB the split and the core.
std::vector<DecoderBench::Given> newerFixpipe(DecoderBench::Given to, int64_t n, int64_t m, int64_t dstStride,
                                              const std::vector<int64_t>& choice, int64_t mode, bool columnMajor) {
  std::vector<DecoderBench::Given> all{to, floats(0), 0, n, m, dstStride, 16};
  all.insert(all.end(), choice.begin(), choice.end());
  all.insert(all.end(), {0, 0, mode, 0, 0, columnMajor ? 0 : 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, columnMajor ? 1 : 0});
  return all;
}

TEST(CubeDecoders, AProductGoesFromGlobalMemoryAndBack) {
  constexpr int64_t kM = 20;
  constexpr int64_t kN = 24;
  constexpr int64_t kK = 40;
  constexpr int64_t kB = 4096;
  constexpr int64_t kBias = 8192;
  constexpr int64_t kC = 16384;
  const auto a = [](int64_t i, int64_t k) { return static_cast<float>((3 * i + k) % 7 - 3); };
  const auto b = [](int64_t k, int64_t j) { return static_cast<float>((k + 5 * j) % 11 - 5); };
  DecoderBench core(Chip::Ascend2201, CoreId::Aic);
  for (int64_t k = 0; k < kK; ++k) {
    for (int64_t x = 0; x < kN; ++x) {
      core.at<uint16_t>(Space::Gm, 2 * (x * kK + k), 1)[0] = floatToHalf(a(x, k));
      core.at<uint16_t>(Space::Gm, kB + 2 * (k * kN + x), 1)[0] = floatToHalf(b(k, x));
      core.at<uint16_t>(Space::Gm, kBias + 2 * x, 1)[0] = floatToHalf(static_cast<float>(x));
    }
  }
  core.run("copy_gm_to_cbuf_multi_nd2nz_b16", {halves(0), halves(0), 0, 1, kM, kK, 0, kK, 32, 1, 0});
  core.run("copy_gm_to_cbuf_multi_nd2nz_b16", {halves(kB), halves(kB), 0, 1, kK, kN, 0, kN, 48, 1, 0});
  core.run("copy_gm_to_cbuf", {halves(kBias), halves(kBias), 0, 1, 2, 0, 0, 0});
  core.run("copy_cbuf_to_bt", {64, halves(kBias), 1, 1, 1, 0, 0});
  core.run("set_fmatrix", {1 << 16 | 32});
  core.run("set_fmatrix_b", {1 << 16 | 48});
  core.run("img2colv2_cbuf_to_ca", {halves(0), halves(0), 48, 32, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 48});
  core.run("img2colv2_cbuf_to_cb", {halves(0), halves(kB), 32, 48, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1, 32});
  EXPECT_EQ(core.lastPipe, CorePipe::Mte1);
  core.run("mad", {floats(0), halves(0), halves(0), 64, kM, kK, kN, 3, 0, 1, 0});
  EXPECT_EQ(core.lastAfter, CorePipe::Fix);
  core.run("set_nd_para", {1});
  core.run("copy_matrix_cc_to_gm", {floats(kC), floats(0), 0, kN, kM, kN, 32, 3, 0, 0, 0, 1});
  EXPECT_EQ(core.lastAfter, CorePipe::Matrix);
  for (int64_t i = 0; i < kM * kN; ++i) {
    auto sum = static_cast<float>(i % kN);
    for (int64_t k = 0; k < kK; ++k) {
      sum += a(i / kN, k) * b(k, i % kN);
    }
    ASSERT_EQ(core.read<float>(Space::Gm, kC + 4 * i, 1)[0], sum) << i;
  }
}

TEST(CubeDecoders, ALoadOfAPlainMatrixReadsItsWindowAlone) {
  for (const auto& [element, width] : {std::pair(Element::Half, 2), std::pair(Element::Float, 4)}) {
    for (const int64_t transposed : {0, 1}) {
      // A boundary that is never reached turns the fast path off.
      std::array<std::vector<uint16_t>, 2> loaded;
      for (const int64_t boundary : {65536, 0}) {
        DecoderBench core(Chip::Ascend2201, CoreId::Aic);
        core.count<uint16_t>(Space::L1, 0, 8192);
        core.run("set_fmatrix", {1 << 16 | 64});
        core.run("set_l1_3d_size", {boundary});
        const DecoderBench::Given start = DecoderBench::pointer(element, 0);
        core.run("img2colv2_cbuf_to_ca", {start, start, 32, 48, 16, 5, 1, 1, 1, 1, 1, 1, 0, 0, transposed, 0, 64});
        loaded[boundary == 0 ? 0 : 1] = core.read<uint16_t>(Space::L0a, 0, 4096);
        if (const Walk read = core.accesses[0].walk; boundary == 0) {
          EXPECT_EQ(std::tuple(read.origin, read.outer.count, read.pieceBytes),
                    std::tuple(1024 * width + 160, width, 48 * 32));
        }
      }
      EXPECT_EQ(loaded[0], loaded[1]) << width << transposed;
    }
  }
}

TEST(CubeDecoders, ASparseBPicksTwoOfFourValuesOfA) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aic);
  core.count<int8_t>(Space::L0a, 0, 4);
  core.at<int8_t>(Space::L1, 0, 2)[0] = 10;
  core.at<int8_t>(Space::L1, 0, 2)[1] = -1;
  core.at<uint8_t>(Space::L1, 1024, 1)[0] = 2 << 2 | 1;
  core.run("load_cbuf_to_cb_sp", {signedBytes(0), signedBytes(uint64_t{1024} << 32), 0, 1});
  core.run("mad_sp", {DecoderBench::pointer(Element::Int32, 0), signedBytes(0), signedBytes(0), 1, 4, 1, 0, 0, 1});
  EXPECT_EQ(core.read<int32_t>(Space::L0c, 0, 1)[0], 10 * 1 - 1 * 3);
}

TEST(CubeDecoders, FixpipeScalesEachColumnFromItsBuffer) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aic);
  fillSums(core);
  const std::span<uint64_t> words = core.at<uint64_t>(Space::L1, 0, 16);
  for (size_t j = 0; j < words.size(); ++j) {
    words[j] = uint64_t{1} << 46 | std::bit_cast<uint32_t>(-static_cast<float>(j));
  }
  core.run("copy_cbuf_to_fbuf", {floats(256), floats(0), 1, 1, 0, 0});
  EXPECT_EQ(core.lastPipe, CorePipe::Fix);
  core.run("set_fpc", {2 << 8});
  core.run("set_nd_para", {1});
  core.run("copy_matrix_cc_to_gm", {signedBytes(0), floats(0), 0, 4, 2, 4, 16, 0, 23, 0, 0, 1});
  EXPECT_THAT(core.read<int8_t>(Space::Gm, 0, 8), ElementsAre(0, -1, -4, -9, 0, -101, -128, -128));

  EXPECT_REFUSED(core.run("copy_matrix_cc_to_gm", {halves(0), floats(0), 0, 4, 2, 4, 16, 0, 0, 0, 0, 1}), Type,
                 "quantPre");
  EXPECT_REFUSED(core.run("copy_matrix_cc_to_gm", {floats(0), floats(0), 0, 4, 2, 4, 16, 3, 0, 0, 0, 1}), UnitFlag,
                 "unitFlag");
  EXPECT_THROW(core.run("copy_matrix_cc_to_gm", {signedBytes(0), floats(0), 0, 4, 2, 4, 16, 0, 21, 0, 0, 1}),
               NotModelled);
}

TEST(CubeDecoders, Chip3510WritesColumnsEightBitFloatsAndBothUbs) {
  DecoderBench core(Chip::Ascend3510, CoreId::Aic);
  fillSums(core);
  core.run("set_loop3_para", {1});
  core.run("set_channel_para", {int64_t{2} << 48});
  core.run("copy_matrix_cc_to_gm", newerFixpipe(floats(0), 2, 3, 4, {0}, 0, true));
  EXPECT_THAT(core.read<float>(Space::Gm, 0, 7), ElementsAre(0, 200, 400, 0, 1, 201, 401));

  core.run("set_quant_pre", {std::bit_cast<uint32_t>(1.0F)});
  core.run("copy_matrix_cc_to_gm", newerFixpipe(DecoderBench::pointer(Element::Fp8E4m3, 0), 20, 6, 20, {0}, 13, false));
  EXPECT_THAT(core.read<uint8_t>(Space::Gm, 16, 4), ElementsAre(0x58, 0x58, 0x59, 0x5A)) << "17 and 19 are ties";
  EXPECT_EQ(core.read<uint8_t>(Space::Gm, 100, 1)[0], 0x7E) << "500 saturates";

  core.run("copy_matrix_cc_to_ub", newerFixpipe(floats(0), 32, 6, 32, {1, 0}, 0, false));
  EXPECT_EQ(core.read<float>(Space::Ub, 4L * 81, 1, CoreId::Aiv0)[0], 217);
  EXPECT_EQ(core.read<float>(Space::Ub, 4L * 81, 1, CoreId::Aiv1)[0], 517);
  core.run("copy_matrix_cc_to_ub", newerFixpipe(floats(0), 32, 6, 16, {2, 0}, 0, false));
  EXPECT_EQ(core.read<float>(Space::Ub, 4L * 81, 1, CoreId::Aiv0)[0], 501);
  EXPECT_EQ(core.read<float>(Space::Ub, 4L * 81, 1, CoreId::Aiv1)[0], 517);
}

}  // namespace
}  // namespace kfcheck::kernel
