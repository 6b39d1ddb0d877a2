#include <random>

#include "model/cube/conversions.h"
#include "tests/vector/vector_core.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using VectorConversion = VectorCoreTest;

TEST_F(VectorConversion, RoundsToIntegersAsTheNameSays) {
  put<float>(0, {2.5, -2.5, 3.5, -0.25, 1e20F, NAN});
  countLanes(6);
  const std::map<std::string, std::vector<int32_t>> expected{{"r", {2, -2, 4, 0, INT32_MAX, 0}},
                                                             {"a", {3, -3, 4, 0, INT32_MAX, 0}},
                                                             {"f", {2, -3, 3, -1, INT32_MAX, 0}},
                                                             {"c", {3, -2, 4, 0, INT32_MAX, 0}},
                                                             {"z", {2, -2, 3, 0, INT32_MAX, 0}}};
  for (const auto& [letter, values] : expected) {
    run("vconv_f322s32" + letter, ub(Element::Int32, 256), floatsAt(0), 1, 1, 1, 8, 8);
    EXPECT_EQ(get<int32_t>(256, 6), values) << letter;
  }
  run("vconv_f322f32f", floatsAt(256), floatsAt(0), 1, 1, 1, 8, 8);
  EXPECT_THAT(get<float>(256, 5), ElementsAre(2, -3, 3, -1, 1e20F));
  EXPECT_EQ(static_cast<int64_t>(run("conv_f322s32a", -2.5F)), -3);
}

TEST_F(VectorConversion, RoundsToHalvesAsTheNameSays) {
  put<float>(0, {2049, -2049, 1e6, 0x1p-25F});
  countLanes(4);
  const std::map<std::string, std::vector<uint16_t>> expected{
      {"", {0x6800, 0xE800, 0x7C00, 0}},  {"a", {0x6801, 0xE801, 0x7C00, 1}}, {"f", {0x6800, 0xE801, 0x7BFF, 0}},
      {"c", {0x6801, 0xE800, 0x7C00, 1}}, {"z", {0x6800, 0xE800, 0x7BFF, 0}}, {"o", {0x6801, 0xE801, 0x7BFF, 1}}};
  for (const auto& [letter, values] : expected) {
    run("vconv_f322f16" + letter, halvesAt(256), floatsAt(0), 1, 1, 1, 4, 8);
    EXPECT_EQ(get<uint16_t>(256, 4), values) << letter;
  }
}

TEST_F(VectorConversion, TheWiderTypeSetsTheLanesOfARepeat) {
  put(0, counting<int32_t>(40, -20));
  countLanes(40);
  run("vconv_s322s64", ub(Element::Int64, 256), ub(Element::Int32, 0), 1, 1, 1, 8, 4);
  EXPECT_EQ(get<int64_t>(256, 40), counting<int64_t>(40, -20));
  put<uint16_t>(0, {floatToHalf(-9), floatToHalf(3), floatToHalf(100), floatToHalf(-1)});
  countLanes(4);
  run("vconv_f162s4", ub(Element::Int4, 256), halvesAt(0), 1, 1, 1, 2, 8);
  EXPECT_THAT(get<uint8_t>(256, 2), ElementsAre(0x38, 0xF7));
  run("vconv_s42f16", halvesAt(512), ub(Element::Int4, 256), 1, 1, 1, 8, 2);
  EXPECT_THAT(get<uint16_t>(512, 2), ElementsAre(floatToHalf(-8), floatToHalf(3)));
}

TEST_F(VectorConversion, ScalesByTheRegister) {
  put<int32_t>(0, {1000000, -6});
  countLanes(2);
  run("set_deqscale", Argument{{Kind::Number, Element::Half, 2}, floatToHalf(0x1p-6F)});
  run("vconv_deq", halvesAt(256), ub(Element::Int32, 0), 1, 1, 1, 4, 8);
  EXPECT_THAT(get<uint16_t>(256, 2), ElementsAre(floatToHalf(15625), floatToHalf(-6.0F / 64)));
  put<int16_t>(0, {10, -1000});
  run("set_deqscale", uint64_t{1} << 46 | uint64_t{0x1FF} << 37 | std::bit_cast<uint32_t>(0.5F));
  run("vconv_deqs162b8h", ub(Element::Int8, 256), ub(Element::Int16, 0), 1, 1, 1, 8, 8);
  EXPECT_THAT(get<int8_t>(256 + 16, 2), ElementsAre(4, -128));
}

TEST(VectorNumbers, GeneralRoundingAgreesWithTheCubeUnits) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 20000; ++trial) {
    // Half of the values have few bits, and so often lie half way.
    const auto value = std::bit_cast<float>(static_cast<uint32_t>(random()) & (trial % 2 == 0 ? ~0U : ~0xFFFU));
    ASSERT_EQ(simd::encode(DataType::Bfloat16, value), floatToBfloat16(value)) << value;
    ASSERT_TRUE(std::isnan(value) || simd::encode(DataType::Half, value) == floatToHalf(value)) << value;
  }
}

TEST(VectorNumbers, SmallFloatsKeepTheirCodes) {
  for (const DataType type : {DataType::Fp8E4m3, DataType::Fp8E5m2, DataType::Fp4E2m1, DataType::Fp4E1m2}) {
    for (uint64_t code = 0; code < uint64_t{1} << bitsOf(type); ++code) {
      const float value = minifloatValue(type, static_cast<uint8_t>(code));
      EXPECT_TRUE(std::isnan(value) || simd::encode(type, value) == code) << name(type) << " " << code;
    }
  }
  EXPECT_EQ(simd::encode(DataType::Fp8E4m3, 1000), 0x7F);
  EXPECT_EQ(simd::encode(DataType::Fp8E4m3, 1000, {.saturates = true}), 0x7E);
}

}  // namespace
}  // namespace kfcheck::kernel
