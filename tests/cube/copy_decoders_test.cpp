#include "tests/cube/decoder_bench.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;

DecoderBench::Given words(uint64_t at) { return DecoderBench::pointer(Element::Uint32, at); }

TEST(CopyDecoders, BlocksGoInBurstsAndAreNotedExactly) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aiv0);
  core.count<uint32_t>(Space::Gm, 0, 64);
  core.run("copy_gm_to_ubuf", {words(64), words(4), 0, 2, 1, 2, 1});
  EXPECT_EQ(core.lastPipe, CorePipe::Mte2);
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 92, 2), ElementsAre(8, 0x3B3B3B3B));
  EXPECT_EQ(core.read<uint32_t>(Space::Ub, 128, 1)[0], 25);
  ASSERT_EQ(core.accesses.size(), 2);
  EXPECT_EQ(core.accesses[0].use, Use::Read);
  EXPECT_EQ(core.accesses[1].use, Use::Write);
  EXPECT_EQ(core.accesses[1].walk.at(1), 64);
  EXPECT_EQ(core.accesses[1].walk.pieceBytes, 32);

  core.run("copy_ubuf_to_gm", {words(1024), words(96), 0, 1, 1, 0, 0});
  EXPECT_EQ(core.lastPipe, CorePipe::Mte3);
  EXPECT_EQ(core.read<uint32_t>(Space::Gm, 1024, 1)[0], 0x3B3B3B3B) << "unwritten bytes leave as the chosen garbage";
}

TEST(CopyDecoders, RefuseBadOperandsAndUnknownForms) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aiv0);
  EXPECT_REFUSED(core.run("copy_gm_to_ubuf", {words(16), words(0), 0, 1, 1, 0, 0}), Alignment, "UB");
  EXPECT_REFUSED(core.run("copy_ubuf_to_gm", {words(DecoderBench::kGlobalBytes - 31), words(0), 0, 1, 1, 0, 0}), Bounds,
                 "GM");
  EXPECT_REFUSED(core.run("copy_gm_to_ubuf", {words(0), words(0), 0, 4096, 1, 0, 0}), Range, "blockCount");
  EXPECT_REFUSED(core.run("copy_gm_to_cbuf", {words(0), words(0), 0, 1, 1, 0, 0, 0}), WrongCore, "L1");
  EXPECT_THROW(core.run("copy_gm_to_cbuf", {words(0), words(0), 0, 1, 1, 0, 0, 3}), NotModelled);
  EXPECT_THROW(core.run("copy_gm_to_ubuf", {words(0), words(0), 0}), NotModelled);
}

TEST(CopyDecoders, PaddingIsTheFirstElementGarbageOrTheRegister) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aiv0);
  core.count<uint32_t>(Space::Gm, 0, 64);
  constexpr uint32_t kUnwritten = 0x3B3B3B3B;
  core.run("copy_gm_to_ubuf_align_b32", {words(0), words(4), 0, 2, 20, 0, 0, 8, 0});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 0, 16), ElementsAre(1, 2, 3, 4, 5, 1, 1, 1, 8, 9, 10, 11, 12, 8, 8, 8));
  core.run("copy_gm_to_ubuf_align_b32", {words(0), words(4), 0, 1, 20, 1, 0, 0, 0});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 0, 8), ElementsAre(kUnwritten, 1, 2, 3, 4, 5, kUnwritten, kUnwritten));
  core.run("set_mov_pad_val", {77});
  core.run("copy_gm_to_ubuf_align_b32", {words(0), words(4), 0, 1, 20, 1, 1, 0, 0});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 0, 8), ElementsAre(77, 1, 2, 3, 4, 5, 77, 77));

  core.run("copy_ubuf_to_gm_align_b32", {words(1024), words(0), 0, 2, 8, 0, 0, 0, 4});
  EXPECT_THAT(core.read<uint32_t>(Space::Gm, 1024, 6), ElementsAre(77, 1, 0, 8, 9, 0));
}

TEST(CopyDecoders, Chip3510PacksBurstsAndLoopsRoundThem) {
  DecoderBench core(Chip::Ascend3510, CoreId::Aiv0);
  core.count<uint32_t>(Space::Gm, 0, 64);
  core.run("set_mov_pad_val", {77});
  core.run("set_loop_size_outtoub", {int64_t{1} << 21 | 2});
  core.run("set_loop1_stride_outtoub", {int64_t{32} << 40 | 80});
  core.run("copy_gm_to_ubuf_align_v2", {words(0), words(0), 0, 2, 12, 0, 0, 1, 0, 40, 12});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 0, 16),
              ElementsAre(0, 1, 2, 10, 11, 12, 77, 77, 20, 21, 22, 30, 31, 32, 77, 77));
  core.run("copy_ubuf_to_gm_align_v2", {words(1024), words(0), 0, 2, 8, 0, 12, 32});
  EXPECT_THAT(core.read<uint32_t>(Space::Gm, 1024, 6), ElementsAre(0, 1, 0, 20, 21, 0));
}

TEST(CopyDecoders, AtomicWritesCombineAndMustBeTurnedOff) {
  DecoderBench core(Chip::Ascend2201, CoreId::Aiv0);
  core.count<int16_t>(Space::Ub, 0, 16);
  std::fill_n(core.at<int16_t>(Space::Gm, 0, 16).begin(), 16, -2);
  core.run("set_atomic_add", {});
  core.run("set_atomic_s16", {});
  core.run("copy_ubuf_to_gm", {words(0), words(0), 0, 1, 1, 0, 0});
  EXPECT_THAT(core.read<int16_t>(Space::Gm, 0, 4), ElementsAre(-2, -1, 0, 1));
  EXPECT_EQ(core.accesses[1].use, Use::AtomicWrite);
  core.endKernel();
  ASSERT_EQ(core.findings.size(), 1);
  EXPECT_EQ(core.findings[0].subject, "atomic");

  core.run("set_atomic_none", {});
  core.run("copy_ubuf_to_gm", {words(0), words(0), 0, 1, 1, 0, 0});
  EXPECT_THAT(core.read<int16_t>(Space::Gm, 0, 4), ElementsAre(0, 1, 2, 3));
  core.endKernel();
  EXPECT_EQ(core.findings.size(), 1);
}

TEST(CopyDecoders, RowsAndColumnsBecomeNz) {
  DecoderBench older(Chip::Ascend2201, CoreId::Aic);
  older.count<uint32_t>(Space::Gm, 0, 64);
  older.run("copy_gm_to_cbuf_multi_nd2nz_b32s", {words(0), words(0), 0, 1, 2, 10, 0, 20, 16, 1, 0});
  EXPECT_THAT(older.read<uint32_t>(Space::L1, 28, 2), ElementsAre(7, 20));
  EXPECT_THAT(older.read<uint32_t>(Space::L1, 544, 3), ElementsAre(28, 29, 0));

  DecoderBench newer(Chip::Ascend3510, CoreId::Aic);
  newer.count<uint32_t>(Space::Gm, 0, 64);
  newer.run("set_mte2_nz_para", {int64_t{16} << 32 | 1 << 16 | 1});
  newer.run("copy_gm_to_cbuf_multi_dn2nz", {words(0), words(0), 0, 20, 0, 2, 10, 0, 0});
  EXPECT_THAT(newer.read<uint32_t>(Space::L1, 28, 3), ElementsAre(35, 1, 6));
  EXPECT_THAT(newer.read<uint32_t>(Space::L1, 544, 3), ElementsAre(41, 46, 0));
}

TEST(CopyDecoders, ACopyByElementsTransposesAndPads) {
  DecoderBench core(Chip::Ascend3510, CoreId::Aiv0);
  core.count<uint32_t>(Space::Gm, 0, 6);
  core.run("set_loop0_stride_nddma", {3 << 20 | 1});
  core.run("set_loop1_stride_nddma", {1 << 20 | 3});
  core.run("set_pad_cnt_nddma", {1 << 8});
  core.run("set_pad_val_nddma", {9});
  core.run("nddma_out_to_ub_b32", {words(4), words(0), 0, 2, 3, 1, 1, 1, 1, 0, 1, 0});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 4, 12), ElementsAre(9, 0, 3, 9, 1, 4, 9, 2, 5, 9, 9, 9));
  core.run("nddma_out_to_ub_b32", {words(4), words(0), 0, 2, 3, 1, 1, 1, 1, 0, 0, 0});
  EXPECT_THAT(core.read<uint32_t>(Space::Ub, 4, 12), ElementsAre(0, 0, 3, 1, 1, 4, 2, 2, 5, 2, 2, 5));
}

}  // namespace
}  // namespace kfcheck::kernel
