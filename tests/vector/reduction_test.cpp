#include "tests/vector/vector_core.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using VectorReduction = VectorCoreTest;

TEST_F(VectorReduction, SumsRepeatsBlocksAndPairs) {
  put(0, counting<float>(128));
  put(1024, std::vector<float>(64, -1));
  run("set_vector_mask", 0, 0x3FF);
  run("vcadd", floatsAt(1028), floatsAt(0), 2, 2, 1, 8, 0);
  EXPECT_THAT(get<float>(1024, 4), ElementsAre(-1, 45, -1, 685));
  run("vcgadd", floatsAt(1056), floatsAt(0), 2, 1, 1, 8);
  EXPECT_THAT(get<float>(1056, 10), ElementsAre(28, 17, -1, -1, -1, -1, -1, -1, 540, 145));
  run("vcpadd", floatsAt(1152), floatsAt(0), 1, 1, 1, 8);
  EXPECT_THAT(get<float>(1152, 6), ElementsAre(1, 5, 9, 13, 17, -1));
  EXPECT_EQ(faultOf([&] { run("vcgadd", floatsAt(1028), floatsAt(0), 1, 1, 1, 8); }), CubeFault::Kind::Alignment);
}

TEST_F(VectorReduction, HalvesAreRoundedAtEachLevelOfTheTree) {
  put<uint16_t>(0, {floatToHalf(2048), floatToHalf(1), floatToHalf(1), floatToHalf(0)});
  countLanes(4);
  run("vcadd", halvesAt(256), halvesAt(0), 1, 1, 1, 8, 0);
  EXPECT_EQ(get<uint16_t>(256, 1)[0], floatToHalf(2048));
}

TEST_F(VectorReduction, TheAccumulatorTakesThePlaceOfUb) {
  put(0, counting<float>(100));
  countLanes(100);
  run("vcadd", floatsAt(1024), floatsAt(0), 1, 1, 1, 8, 1);
  EXPECT_EQ(run("get_acc_val"), std::bit_cast<uint32_t>(4950.0F));
  EXPECT_TRUE(touched(Use::Write).empty());
}

TEST_F(VectorReduction, AnExtremeComesWithItsFirstIndex) {
  std::vector<float> values(128, -5);
  values[3] = values[9] = 2;
  values[70] = 4;
  put(0, values);
  const auto two = std::bit_cast<uint32_t>(2.0F);
  const auto four = std::bit_cast<uint32_t>(4.0F);
  const std::vector<std::vector<uint32_t>> byOrder{{two, 3, four, 6}, {3, two, 6, four}, {two, four}, {3, 6}};
  for (size_t order = 0; order < byOrder.size(); ++order) {
    run("vcmax", floatsAt(1024), floatsAt(0), 2, 1, 1, 8, order);
    EXPECT_EQ(get<uint32_t>(1024, byOrder[order].size()), byOrder[order]);
  }
  EXPECT_EQ(run("get_max_min_cnt"), uint64_t{70} << 32 | four);
}

TEST_F(VectorReduction, OnlySelectedLanesCanMakeAResultUndefined) {
  put<float>(0, {1, 2, 3});
  countLanes(3);
  run("vcgmin", floatsAt(256), floatsAt(0), 1, 1, 1, 8);
  EXPECT_TRUE(isDefined(256, 4));
  countLanes(4);
  run("vcgmin", floatsAt(256), floatsAt(0), 1, 1, 1, 8);
  EXPECT_FALSE(isDefined(256, 4));
}

}  // namespace
}  // namespace kfcheck::kernel
