#include "tests/vector/vector_core.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using VectorMove = VectorCoreTest;

TEST_F(VectorMove, ACopyCountsEachRepeat) {
  put(0, counting<float>(256));
  countLanes(70);
  run("vcopy", floatsAt(2048), floatsAt(0), 2, 1, 1, 9, 16);
  EXPECT_EQ(get<float>(2048 + 288, 70), counting<float>(70, 128));
  EXPECT_EQ(touched(Use::Write), byteRanges({{2048, 2328}, {2336, 2616}}));
}

TEST_F(VectorMove, BroadcastsEightElementsInEachRepeat) {
  put(0, counting<uint16_t>(16));
  run("vbrcb", halvesAt(256), halvesAt(0), 1, 8, 2);
  EXPECT_EQ(get<uint16_t>(256 + 9 * 32, 16), std::vector<uint16_t>(16, 9));
  EXPECT_EQ(touched(Use::Read), byteRanges({{0, 32}}));
}

TEST_F(VectorMove, GathersByByteOffsets) {
  put(0, counting<uint16_t>(256));
  std::vector<uint32_t> offsets(130, 4);
  offsets[100] = 20;
  offsets[129] = 0;
  put(1024, offsets);
  countLanes(130);
  run("vgather", halvesAt(2048), ub(Element::Uint32, 1024), 32, 8, 1);
  EXPECT_THAT(get<uint16_t>(2048 + 198, 2), ElementsAre(18, 26));
  EXPECT_THAT(get<uint16_t>(2048 + 256, 2), ElementsAre(18, 16));
  EXPECT_EQ(touched(Use::Read), byteRanges({{32, 34}, {36, 38}, {52, 54}, {1024, 1544}}));
  put<uint32_t>(1024, {64, 0, 0, 0, 0, 0, 0, 32});
  run("vgatherb", halvesAt(2048), ub(Element::Uint32, 1024), 0, 8, 1, 1);
  EXPECT_EQ(get<uint16_t>(2048, 16), counting<uint16_t>(16, 32));
  put<uint32_t>(1024, {1 << 20});
  EXPECT_EQ(faultOf([&] { run("vgather", halvesAt(2048), ub(Element::Uint32, 1024), 0, 8, 1); }),
            CubeFault::Kind::Bounds);
}

TEST_F(VectorMove, CompressesByAPatternOrByBits) {
  put(0, counting<float>(256));
  countLanes(70);
  run("vreducev2", floatsAt(2048), floatsAt(0), floatsAt(0), 2, 1, 2, 16, 0);
  EXPECT_EQ(run("get_rsvd_cnt"), 70);
  EXPECT_THAT(get<float>(2048 + 4 * 33, 3), ElementsAre(67, 69, 129));
  put<uint64_t>(1024, {5, 0xFF00 | 2});
  run("vreducev2", floatsAt(2048), floatsAt(0), floatsAt(1024), 1, 1, 0, 16, 0);
  EXPECT_EQ(run("get_rsvd_cnt"), 3);
  EXPECT_THAT(get<float>(2048, 3), ElementsAre(0, 2, 65));
}

TEST_F(VectorMove, Transposes) {
  put(0, counting<uint16_t>(256));
  run("vtranspose", halvesAt(0), halvesAt(0));
  EXPECT_THAT(get<uint16_t>(32, 3), ElementsAre(1, 17, 33));
  for (int64_t list = 0; list < 4; ++list) {
    std::array<int64_t, 8> blocks{};
    std::generate(blocks.begin(), blocks.end(),
                  [next = 256 * list]() mutable { return std::exchange(next, next + 32); });
    run("set_va_reg_sb", list, blocks);
  }
  put(512, counting<float>(128));
  run("scatter_vnchwconv_b32", 0, 2, 1, 0, 0);
  EXPECT_THAT(get<float>(56, 4), ElementsAre(112, 120, 1, 9));
  put(512, counting<uint8_t>(512));
  run("scatter_vnchwconv_b8", 0, 2, 1, 32, 0, false, true);
  EXPECT_THAT(get<uint8_t>(1024 + 32, 3), ElementsAre(17, 49, 81));
}

TEST_F(VectorMove, SortsAndMerges) {
  std::vector<float> scores(64);
  for (size_t i = 0; i < scores.size(); ++i) {
    scores[i] = static_cast<float>(i * 5 % 32);
  }
  put(0, scores);
  put(256, counting<uint32_t>(64));
  run("vbitsort", floatsAt(1024), floatsAt(0), ub(Element::Uint32, 256), 2);
  std::array<int64_t, 4> lists{1024, 1280, -1, -1};
  run("vmrgsort4", floatsAt(2048), lists, 32 << 16 | 32, 0x301);
  const auto top = std::bit_cast<uint32_t>(31.0F);
  EXPECT_THAT(get<uint32_t>(2048, 6), ElementsAre(top, 19, top, 51, std::bit_cast<uint32_t>(30.0F), 6));
  run("vmrgsort4", floatsAt(2048), lists, 32 << 16 | 3, 0x1301);
  EXPECT_EQ(run("get_vms4_sr"), 2 << 16 | 3);
}

}  // namespace
}  // namespace kfcheck::kernel
