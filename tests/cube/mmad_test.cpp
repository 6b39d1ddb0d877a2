// Mmad and Fixpipe, with the manual's worked examples.
#include <bit>
#include <cmath>

#include "model/cube/conversions.h"
#include "model/cube/host_isa.h"
#include "tests/cube/cube_fixture.h"

namespace kfcheck {
namespace {

using enum DataType;

class Mmad : public testing::Test {
 protected:
  /// A and B are constants, and have exactly this many fractals.
  static MmadOperands constants(CubeBench& bench, DataType type, double a, int64_t aFractals, double b,
                                int64_t bFractals) {
    const auto fill = [&](Space space, double value, int64_t fractals) {
      CubeOperand operand =
          bench.withValues(space, type, fractals * 16 * elementsPerBlock(type), [=](int64_t) { return value; });
      operand.tensor.end = fractals * kFractalBytes;
      return operand;
    };
    return {bench.state.view(Space::L0c, accumulatorOf(type)), fill(Space::L0a, a, aFractals),
            fill(Space::L0b, b, bFractals)};
  }

  CubeBench older_{Chip::Ascend2201};
  CubeBench newer_{Chip::Ascend3510};
};

TEST_F(Mmad, E20TakesWholeFractalsAndIgnoresTheirPadding) {
  const MmadParams shape{.m = 30, .n = 40, .k = 70};
  EXPECT_REFUSED(mmad(older_.state, constants(older_, Half, 1, 9, 1, 15), shape), Bounds, "L0A");
  EXPECT_REFUSED(mmad(older_.state, constants(older_, Half, 1, 10, 1, 14), shape), Bounds, "L0B");
  const MmadOperands operands = constants(older_, Half, 1, 10, 1, 15);
  const ByteWindow last =
      openOperand(older_.state, operands.a.plusBytes(9 * kFractalBytes), Footprint{0, kFractalBytes});
  last.setMasks(0, 16, 0);
  last.setMasks(0, 14, firstBytes(12));
  mmad(older_.state, operands, shape);
  EXPECT_EQ(CubeBench::value(operands.c, 5 * 256 + 13 * 16 + 7), 70);
  EXPECT_EQ(CubeBench::value(operands.c, 5 * 256 + 13 * 16 + 8), std::nullopt);
  last.mark(13 * kBlockBytes + 11, 1, false);
  EXPECT_REFUSED(mmad(older_.state, operands, shape), Undefined, "L0A");
}

// The manual's k of 4096 is outside the field's range, and its B would not fit L0B. The layout of C does not depend on
// k.
TEST_F(Mmad, E21OneRowIsAVectorAndKeepsTheLayoutOfC) {
  MmadOperands operands = constants(older_, Half, 0, 1, 1, 128);
  operands.a = older_.withValues(Space::L0a, Half, 128, [](int64_t k) { return k; });
  operands.c.tensor.end = 16384;
  mmad(older_.state, operands, {.m = 1, .n = 256, .k = 128});
  for (int64_t i = 0; i < 4096; ++i) {
    ASSERT_EQ(CubeBench::value(operands.c, i), i % 256 < 16 ? std::optional(127 * 64) : std::nullopt);
  }
  EXPECT_REFUSED(mmad(older_.state, operands, {.m = 1, .n = 256, .k = 4096}), Range, "k");
}

TEST_F(Mmad, E22KDirectionAlignPadsFloatsToSixteen) {
  const auto paddedK = [](int64_t k, int64_t align) {
    return walksOf({.m = 32, .n = 16, .k = k, .kDirectionAlign = align}, 32, true).a.outer.bytes / kFractalBytes * 8;
  };
  EXPECT_THAT((std::array{paddedK(44, 0), paddedK(44, 1), paddedK(36, 1), paddedK(36, 0)}),
              testing::ElementsAre(48, 48, 48, 40));
  MmadOperands operands = constants(older_, Float, 0, 12, 1, 5);
  operands.a = older_.withValues(Space::L0a, Float, int64_t{12} * 128, [](int64_t i) { return i < 768 ? 1 : 2; });
  mmad(older_.state, operands, {.m = 32, .n = 16, .k = 36, .kDirectionAlign = 1});
  EXPECT_EQ(CubeBench::value(operands.c, 256), 72);
}

TEST_F(Mmad, E23UnitFlagsHandOverOnTheLastStep) {
  const MmadOperands operands = constants(older_, Half, 1, 8, 2, 8);
  const CubeOperand out = older_.withBits(Space::Gm, Float, 256, identity);
  const FixpipeParams take{.m = 16, .n = 16, .unitFlag = 3};
  const auto step = [&](int64_t flag, bool first) {
    mmad(older_.state, operands, {.m = 16, .n = 16, .k = 128, .cmatrixInitVal = first ? 1 : 0, .unitFlag = flag});
  };
  for (int i = 0; i < 7; ++i) {
    step(2, i == 0);
  }
  EXPECT_REFUSED(fixpipe(older_.state, out, operands.c, take), UnitFlag, "unitFlag");
  step(3, false);
  EXPECT_REFUSED(step(2, true), UnitFlag, "unitFlag");
  EXPECT_REFUSED(fixpipe(older_.state, out, operands.c, {.m = 16, .n = 16}), UnitFlag, "unitFlag");
  fixpipe(older_.state, out, operands.c, take);
  EXPECT_EQ(CubeBench::value(out, 255), 2048);
  step(2, true);
}

TEST_F(Mmad, E24FollowsIeee) {
  const auto dot = [&](std::array<double, 2> a, double b) {
    MmadOperands operands = constants(older_, Float, 0, 1, b, 1);
    older_.withValues(Space::L0a, Float, 2, [&](int64_t i) { return a[static_cast<size_t>(i)]; });
    mmad(older_.state, operands, {.m = 1, .n = 1, .k = 2});
    return CubeBench::value(operands.c, 0).value_or(0);
  };
  EXPECT_TRUE(std::isnan(dot({INFINITY, 1}, 0)));
  EXPECT_TRUE(std::isnan(dot({INFINITY, -INFINITY}, 1)));
  EXPECT_EQ(dot({-1e30, 0}, 1e30), -INFINITY);
}

TEST_F(Mmad, StartsFromZeroTheBiasTableOrL0c) {
  MmadOperands operands = constants(newer_, Half, 1, 1, 1, 1);
  const auto run = [&](MmadParams params) {
    params.m = params.n = params.k = 16;
    mmad(newer_.state, operands, params);
    return CubeBench::value(operands.c, 16 + 3);
  };
  EXPECT_REFUSED(run({.cmatrixInitVal = 0}), Undefined, "L0C");
  EXPECT_REFUSED(run({.cmatrixInitVal = 0, .cmatrixSource = 1}), Undefined, "BT");
  const CubeOperand table = newer_.state.view(Space::BiasTable, Float);
  dataCopy(newer_.state, table, newer_.withValues(Space::L1, Half, 16, [](int64_t j) { return 100 * j; }), 16);
  EXPECT_EQ(run({.cmatrixSource = 1}), 16);
  EXPECT_EQ(run({.isBias = 1}), 32);
  EXPECT_EQ(run({.cmatrixInitVal = 0, .cmatrixSource = 1}), 316);
  EXPECT_EQ(run({.cmatrixInitVal = 0}), 332);
  operands.bias = table;
  EXPECT_EQ(run({.cmatrixInitVal = 0}), 316);
}

TEST_F(Mmad, IntegerSumsAreExactAndSaturate) {
  const MmadOperands operands = constants(older_, Int8, -127, 128, 127, 128);
  mmad(older_.state, operands, {.m = 16, .n = 16, .k = 4095});
  EXPECT_EQ(CubeBench::value(operands.c, 0), -127 * 127 * 4095);
  for (int i = 0; i < 33; ++i) {
    mmad(older_.state, operands, {.m = 16, .n = 16, .k = 4095, .cmatrixInitVal = 0});
  }
  EXPECT_EQ(CubeBench::value(operands.c, 0), INT32_MIN);
}

TEST_F(Mmad, ScalesEachGroupOfThirtyTwo) {
  const auto constant = [](int64_t bits) { return [=](int64_t) { return bits; }; };
  const MmadOperands operands{newer_.state.view(Space::L0c, Float),
                              newer_.withBits(Space::L0a, Fp8E4m3, 1024, constant(0x3C)),
                              newer_.withBits(Space::L0b, Fp8E5m2, 1024, constant(0x40)), std::nullopt, true};
  EXPECT_REFUSED(mmad(newer_.state, operands, {.m = 16, .n = 16, .k = 64}), Undefined, "L0A_MX");
  newer_.withBits(Space::ScalesA, Fp8E8m0, 32, [](int64_t i) { return i % 2 == 0 ? 254 : 127 + i / 2; });
  newer_.withBits(Space::ScalesB, Fp8E8m0, 32, [](int64_t i) { return i % 2 == 0 ? 0 : 126; });
  mmad(newer_.state, operands, {.m = 16, .n = 16, .k = 64});
  EXPECT_EQ(CubeBench::value(operands.c, 48), 32 * 1.5 * 2 * (1 + 8 * 0.5));
}

TEST(Minifloat, HasTheDocumentedExtremes) {
  EXPECT_EQ(minifloatValue(Fp8E4m3, 0x7E), 448);
  EXPECT_EQ(minifloatValue(Fp8E4m3, 0x81), -0x1p-9);
  EXPECT_EQ(minifloatValue(Fp8E5m2, 0x7B), 57344);
  EXPECT_EQ(minifloatValue(Hifloat8, 0x6E), 32768);
  EXPECT_EQ(minifloatValue(Hifloat8, 0x08), 1);
  EXPECT_EQ(minifloatValue(Hifloat8, 0x1C), 0.75);
  EXPECT_EQ(minifloatValue(Hifloat8, 0x01), 0x1p-22);
  EXPECT_EQ(minifloatValue(Fp4E2m1, 0xF), -6);
  EXPECT_EQ(minifloatValue(Fp4E1m2, 0x7), 1.75);
}

TEST_F(Mmad, QuantisesAsTheManualsExample) {
  const CubeOperand sums = older_.withBits(Space::L0c, Int32, 4, [](int64_t i) {
    return std::array{5, 7, -5, 1000}[static_cast<size_t>(i)];
  });
  const CubeOperand out = older_.withBits(Space::Gm, Int8, 4, identity);
  fixpipe(older_.state, out, sums, {.m = 1, .n = 4, .deqScalar = 0x0000'4060'3F00'0000});
  EXPECT_THAT((std::array{CubeBench::value(out, 0), CubeBench::value(out, 1), CubeBench::value(out, 2),
                          CubeBench::value(out, 3)}),
              testing::ElementsAre(5, 7, 1, 127));
}

TEST(HostIsa, EveryPathGivesTheSameBits) {
  const auto outputOn = [](HostIsa isa, DataType input, DataType output) {
    const HostIsaLimit limit(isa);
    CubeBench bench(Chip::Ascend3510);
    const auto real = [](int64_t i) {
      return static_cast<double>(scramble(static_cast<uint64_t>(i)) % 20001) / 999 - 10;
    };
    const MmadOperands operands{bench.state.view(Space::L0c, accumulatorOf(input)),
                                bench.withValues(Space::L0a, input, 16000, real),
                                bench.withValues(Space::L0b, input, 16000, [&](int64_t i) { return real(~i); })};
    mmad(bench.state, operands, {.m = 21, .n = 77, .k = 131});
    const CubeOperand out = bench.withBits(Space::Gm, output, int64_t{21} * 77, identity);
    fixpipe(bench.state, out, operands.c, {.m = 21, .n = 77, .deqScalar = 0x0000'4060'3DCC'C000});
    std::vector<std::optional<uint32_t>> bits;
    for (int64_t i = 0; i < int64_t{21} * 77; ++i) {
      bits.push_back(CubeBench::bits(out, i));
    }
    return bits;
  };
  for (const auto& [input, output] :
       {std::pair(Float, Float), {Half, Half}, {Bfloat16, Bfloat16}, {Half, Int8}, {Int8, Half}, {Int8, Int32}}) {
    EXPECT_EQ(outputOn(HostIsa::Avx2, input, output), outputOn(HostIsa::Portable, input, output));
    EXPECT_EQ(outputOn(HostIsa::Avx512, input, output), outputOn(HostIsa::Portable, input, output));
  }
}

TEST(HostIsa, HalvesConvertAsTheReferenceSaysOnEveryPath) {
  std::vector<uint16_t> halves(65536);
  std::iota(halves.begin(), halves.end(), 0);
  for (const HostIsa isa : {HostIsa::Portable, HostIsa::Avx512}) {
    const HostIsaLimit limit(isa);
    std::vector<float> values(halves.size());
    decodeBlocks(Half, reinterpret_cast<const std::byte*>(halves.data()), 4096, values.data(), 16);
    for (size_t bits = 0; bits < halves.size(); ++bits) {
      ASSERT_THAT(double{values[bits]}, testing::NanSensitiveDoubleEq(valueOf(ElementType::Half, Bits{bits})));
      // Just below, at and just above a tie.
      values[bits] =
          std::isfinite(values[bits])
              ? std::bit_cast<float>(std::bit_cast<uint32_t>(values[bits]) + 0xFFF + static_cast<uint32_t>(bits % 3))
              : 0;
    }
    std::vector<uint16_t> rounded(halves.size());
    narrowFloats(Half, values.data(), 65536, reinterpret_cast<std::byte*>(rounded.data()));
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_EQ(Bits{rounded[i]}, encode(ElementType::Half, values[i]));
    }
  }
}

}  // namespace
}  // namespace kfcheck
