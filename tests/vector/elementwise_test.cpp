#include <random>

#include "tests/vector/vector_core.h"

namespace kfcheck::kernel {
namespace {

using testing::Each;
using testing::ElementsAre;
using Elementwise = VectorCoreTest;

TEST_F(Elementwise, ComputesEachFormula) {
  put<float>(0, {-2, 4});
  put<float>(256, {3, 0.5});
  countLanes(2);
  const auto result = [&](const char* name, auto... arguments) {
    put<float>(512, {10, -100});
    run(name, floatsAt(512), floatsAt(0), arguments...);
    return get<float>(512, 2);
  };
  const std::map<const char*, std::vector<float>> binary{
      {"vadd", {1, 4.5}},     {"vsub", {-5, 3.5}},    {"vmul", {-6, 2}},    {"vdiv", {-2.0F / 3, 8}},
      {"vmax", {3, 4}},       {"vmin", {-2, 0.5}},    {"vmla", {4, -98}},   {"vmadd", {-17, -399.5}},
      {"vsubrelu", {0, 3.5}}, {"vaddrelu", {1, 4.5}}, {"vmaddrelu", {0, 0}}};
  for (const auto& [name, expected] : binary) {
    EXPECT_EQ(result(name, floatsAt(256), 1, 1, 1, 1, 8, 8, 8), expected) << name;
  }
  const std::map<const char*, std::vector<float>> withScalar{{"vadds", {-1.5, 4.5}}, {"vmuls", {-1, 2}},
                                                             {"vmaxs", {0.5, 4}},    {"vmins", {-2, 0.5}},
                                                             {"vlrelu", {-1, 4}},    {"vaxpy", {9, -98}}};
  for (const auto& [name, expected] : withScalar) {
    EXPECT_EQ(result(name, 0.5F, 1, 1, 1, 8, 8), expected) << name;
  }
  const std::map<const char*, float> unary{{"vabs", 4},     {"vrelu", 4},        {"vrec", 0.25},     {"vsqrt", 2},
                                           {"vrsqrt", 0.5}, {"vexp", 54.59815F}, {"vln", 1.3862944F}};
  for (const auto& [name, expected] : unary) {
    EXPECT_FLOAT_EQ(result(name, 1, 1, 1, 8, 8)[1], expected) << name;
  }
}

TEST_F(Elementwise, IntegersWrapAndShiftByTheirSign) {
  put<int16_t>(0, {32767, -17, 17});
  countLanes(3);
  const auto shorts = [](int64_t offset) { return ub(Element::Int16, offset); };
  run("vadds", shorts(256), shorts(0), 1, 1, 1, 1, 8, 8);
  EXPECT_THAT(get<int16_t>(256, 3), ElementsAre(-32768, -16, 18));
  run("vshr", shorts(256), shorts(0), 5, 1, 1, 1, 8, 8, false);
  EXPECT_THAT(get<int16_t>(256, 3), ElementsAre(1023, -1, 0));
  run("vshr", shorts(256), shorts(0), 5, 1, 1, 1, 8, 8, true);
  EXPECT_THAT(get<int16_t>(256, 3), ElementsAre(1024, -1, 1));
  run("vshr", ub(Element::Uint16, 256), ub(Element::Uint16, 0), 12, 1, 1, 1, 8, 8, false);
  EXPECT_THAT(get<int16_t>(256, 3), ElementsAre(7, 15, 0));
}

TEST_F(Elementwise, TouchesExactlyWhatMaskAndStridesSelect) {
  std::mt19937_64 random(7);
  put(0, counting<float>(2048));
  for (int trial = 0; trial < 40; ++trial) {
    const uint64_t mask = trial % 2 == 0 ? random() : ~uint64_t{0} >> random() % 64;
    const auto draw = [&](uint64_t limit) { return static_cast<int64_t>(random() % limit); };
    const int64_t repeats = 1 + draw(3);
    const int64_t fromBlock = draw(3);
    const int64_t fromRepeat = draw(20);
    const int64_t toBlock = 1 + draw(2);
    std::vector<float> expected(512, -1);
    put(8192, expected);
    accesses.clear();
    run("set_vector_mask", 0, mask);
    run("vadds", floatsAt(8192), floatsAt(0), 0.5F, repeats, toBlock, fromBlock, 16, fromRepeat);
    std::set<int64_t> read;
    std::set<int64_t> written;
    for (int64_t lane = 0; lane < 64 * repeats; ++lane) {
      if ((mask >> lane % 64 & 1) != 0) {
        const int64_t from = 8 * (lane / 64 * fromRepeat + lane % 64 / 8 * fromBlock) + lane % 8;
        const int64_t to = 8 * (lane / 64 * 16 + lane % 64 / 8 * toBlock) + lane % 8;
        expected[static_cast<size_t>(to)] = static_cast<float>(from) + 0.5F;
        read.merge(byteRanges({{4 * from, 4 * from + 4}}));
        written.merge(byteRanges({{8192 + 4 * to, 8192 + 4 * to + 4}}));
      }
    }
    ASSERT_EQ(get<float>(8192, 512), expected) << trial;
    ASSERT_EQ(touched(Use::Read), read) << trial;
    ASSERT_EQ(touched(Use::Write), written) << trial;
  }
}

TEST_F(Elementwise, ACountReplacesTheRepeats) {
  countLanes(130);
  run("vector_dup", halvesAt(0), 1.5F, 9, 1, 1, 8, 0);
  EXPECT_THAT(get<uint16_t>(0, 130), Each(0x3E00));
  EXPECT_EQ(touched(Use::Write), byteRanges({{0, 260}}));
  accesses.clear();
  countLanes(0);
  run("vector_dup", halvesAt(1 << 20), 1.5F, 1, 1, 1, 8, 0);
  EXPECT_TRUE(accesses.empty());
}

TEST_F(Elementwise, ARepeatSeesTheOneBefore) {
  put(0, std::vector<float>(256, 1));
  run("vadd", floatsAt(0), floatsAt(256), floatsAt(0), 3, 1, 1, 1, 0, 8, 0);
  EXPECT_THAT(get<float>(0, 64), Each(4));
}

TEST_F(Elementwise, UndefinedLanesStayUndefined) {
  put<float>(0, {1, 2, 3});
  countLanes(5);
  run("vconv_f322f16", halvesAt(256), floatsAt(0), 1, 1, 1, 4, 8);
  run("vexp", halvesAt(512), halvesAt(256), 1, 1, 1, 8, 8);
  EXPECT_TRUE(isDefined(512, 6));
  EXPECT_FALSE(isDefined(518, 1));
}

TEST_F(Elementwise, ChecksAlignmentAndBoundsOfSelectedLanesAlone) {
  const int64_t lastBlock = capacityOf(Space::Ub, Chip::Ascend2201) - 32;
  const auto fill = [&](int64_t offset, int64_t count) {
    countLanes(count);
    return faultOf([&] { run("vector_dup", floatsAt(offset), 0, 1, 1, 1, 8, 0); });
  };
  EXPECT_EQ(fill(lastBlock, 8), std::nullopt);
  EXPECT_EQ(fill(lastBlock, 9), CubeFault::Kind::Bounds);
  EXPECT_EQ(fill(-32, 1), CubeFault::Kind::Bounds);
  EXPECT_EQ(fill(16, 1), CubeFault::Kind::Alignment);
}

TEST_F(Elementwise, RefusesWhatItDoesNotKnow) {
  const Argument integers = ub(Element::Int32, 0);
  EXPECT_THROW(run("vadd", floatsAt(0), floatsAt(0), floatsAt(0), 0x0100080808010101), NotModelled);
  EXPECT_THROW(run("vmla", floatsAt(0), floatsAt(0), floatsAt(0), 1, 1, 1, 1, 8, 8, 8, true, false), NotModelled);
  EXPECT_THROW(run("vexp", integers, integers, 1, 1, 1, 8, 8), NotModelled);
  EXPECT_THROW(run("vlds"), NotModelled);
}

TEST_F(Elementwise, HalvesSaturateOnlyIfTheControlRegisterSaysSo) {
  put<uint16_t>(0, {floatToHalf(60000)});
  countLanes(1);
  run("vmuls", halvesAt(32), halvesAt(0), 2, 1, 1, 1, 8, 8);
  control &= ~(uint64_t{1} << kKeepsInfinitiesBit);
  run("vmuls", halvesAt(64), halvesAt(0), 2, 1, 1, 1, 8, 8);
  EXPECT_EQ(get<uint16_t>(32, 1)[0], 0x7C00);
  EXPECT_EQ(get<uint16_t>(64, 1)[0], 0x7BFF);
}

TEST_F(Elementwise, ComparesAndSelectsInEachMode) {
  put(0, counting<float>(128));
  put(512, std::vector<float>(128, -1));
  run("vcmpvs_ge", ub(Element::Uint8, 1024), floatsAt(0), 62.0F, 2, 1, 1, 8, 8);
  EXPECT_THAT(get<uint64_t>(1024, 2), ElementsAre(uint64_t{3} << 62, ~uint64_t{0}));
  const auto selected = [&](uint32_t setting, const Argument& second, int mode) {
    put(2048, std::vector<uint32_t>{setting, 0, 0, 0});
    run("set_cmpmask", floatsAt(2048));
    run("vsel", floatsAt(4096), floatsAt(0), second, 2, 1, 1, 1, 8, 8, 8, mode);
    return get<float>(4096 + 4 * 61, 5);
  };
  EXPECT_THAT(selected(2, floatsAt(512), 0), ElementsAre(-1, -1, -1, -1, 65));
  EXPECT_THAT(selected(std::bit_cast<uint32_t>(7.0F), ub(Element::Uint8, 1024), 1), ElementsAre(7, 62, 63, 64, 65));
  EXPECT_THAT(selected(1024, floatsAt(512), 2), ElementsAre(-1, 62, 63, 64, 65));
  run("set_vector_mask", 0, 0xF0);
  run("vcmp_gt", floatsAt(0), floatsAt(512), 1, 1, 1, 1, 8, 8, 8);
  run("get_cmpmask", floatsAt(2048));
  EXPECT_THAT(get<uint64_t>(2048, 2), ElementsAre(0xF0, 0));
}

}  // namespace
}  // namespace kfcheck::kernel
