// The worked examples of the vendor's manual for formats, loads and fills.
#include "tests/cube/cube_fixture.h"

namespace kfcheck {
namespace {

using enum DataType;
using FractalMap = std::map<int64_t, int64_t>;
constexpr Chip k2201 = Chip::Ascend2201;
constexpr Chip k3510 = Chip::Ascend3510;

/// Every element holds the number of its fractal.
CubeOperand numberedFractals(CubeBench& bench, Space space, DataType type) {
  const int64_t perFractal = kFractalSide * elementsPerBlock(type);
  return bench.withBits(space, type, 32 * perFractal, [=](int64_t i) { return i / perFractal; });
}

/// By destination fractal that was written: the source fractal.
FractalMap origins(const CubeOperand& to) {
  FractalMap result;
  for (int64_t fractal = 0; fractal < 32; ++fractal) {
    if (const auto first = CubeBench::bits(to, fractal * kFractalSide * elementsPerBlock(to.type))) {
      result[fractal] = *first;
    }
  }
  return result;
}

FractalMap load2d(DataType type, Space to, Space from, const Load2dParams& params) {
  CubeBench bench(k2201);
  loadData(bench.state, bench.state.view(to, type), numberedFractals(bench, from, type), params);
  return origins(bench.state.view(to, type));
}

CubeOperand toNz(CubeBench& bench, int64_t rows, int64_t columns) {
  const CubeOperand l1 = bench.state.view(Space::L1, Half);
  dataCopy(bench.state, l1, bench.withBits(Space::Gm, Half, rows * columns, identity),
           NdToNzParams{
               .nValue = rows, .dValue = columns, .srcDValue = columns, .dstNzC0Stride = roundUp(rows, kFractalSide)});
  return l1;
}

TEST(CubeExample, E1NdToNzPadsShortBlocksWithZeros) {
  CubeBench bench(k2201);
  const CubeOperand nz = toNz(bench, 20, 28);
  for (int64_t row = 0; row < 3; ++row) {
    for (int64_t column = 0; column < 16; ++column) {
      EXPECT_EQ(CubeBench::bits(nz, 16 * row + column), 28 * row + column);
      EXPECT_EQ(CubeBench::bits(nz, 512 + 16 * row + column), column < 12 ? 28 * row + 16 + column : 0);
    }
  }
  EXPECT_EQ(origins(nz).size(), 4);
  EXPECT_EQ(CubeBench::bits(nz, 320), std::nullopt) << "row 20 is padding";
}

TEST(CubeExample, E2NzIsPaddedToWholeFractals) {
  CubeBench bench(k2201);
  const FractalMap firstElements = origins(toNz(bench, 40, 56));
  EXPECT_EQ(firstElements.size(), 12);
  EXPECT_EQ(firstElements.at(11), 32 * 56 + 48);
}

TEST(CubeExample, E3TheEvenNibbleIsTheLowOne) {
  CubeBench bench(k2201);
  bench.withBits(Space::L1, Int4, 2, [](int64_t i) { return 6 + i; });
  EXPECT_EQ(CubeBench::bits(bench.state.view(Space::L1, Uint8), 0), 118);
}

TEST(CubeExample, E4E5StridesAndGaps) {
  EXPECT_EQ(load2d(Float, Space::L0a, Space::L1, {.repeatTimes = 4, .srcStride = 2, .dstGap = 2}),
            (FractalMap{{0, 0}, {3, 2}, {6, 4}, {9, 6}}));
  EXPECT_EQ(load2d(Float, Space::L0a, Space::L1, {.startIndex = 1, .repeatTimes = 4, .srcStride = 2, .dstGap = 2}),
            (FractalMap{{0, 1}, {3, 3}, {6, 5}, {9, 7}}));
}

TEST(CubeExample, E6TransposesEachFractal) {
  CubeBench bench(k2201);
  const CubeOperand to = bench.state.view(Space::L0b, Half);
  loadData(bench.state, to, bench.withBits(Space::L1, Half, 1024, identity),
           Load2dParams{.repeatTimes = 2, .srcStride = 2, .dstGap = 2, .ifTranspose = 1});
  EXPECT_EQ(origins(to), (FractalMap{{0, 0}, {3, 512}}));
  for (int64_t i = 0; i < 256; ++i) {
    ASSERT_EQ(CubeBench::bits(to, 768 + i), 512 + i % 16 * 16 + i / 16);
  }
}

TEST(CubeExample, E7WalksBackwards) {
  EXPECT_EQ(load2d(Float, Space::L1, Space::Gm,
                   {.startIndex = 6, .repeatTimes = 4, .srcStride = 2, .dstGap = 2, .addrMode = 1}),
            (FractalMap{{0, 6}, {3, 4}, {6, 2}, {9, 0}}));
}

TEST(CubeExample, E8CopiesARectangle) {
  CubeBench bench(k3510);
  const CubeOperand to = bench.state.view(Space::L0a, Half);
  loadData(bench.state, to, numberedFractals(bench, Space::L1, Half), Load2dV2Params{2, 2, 2, 3, 5, 3});
  EXPECT_EQ(origins(to), (FractalMap{{0, 12}, {1, 13}, {3, 17}, {4, 18}, {6, 22}, {7, 23}}));
}

TEST(CubeExample, E9CopiesAWholeNzMatrix) {
  CubeBench bench(k3510);
  const CubeOperand to = bench.state.view(Space::L0a, Half);
  loadData(bench.state, to, toNz(bench, 40, 70),
           Load2dV2Params{.mStep = 3, .kStep = 5, .srcStride = 3, .dstStride = 3});
  for (int64_t i = 0; i < int64_t{40} * 70; ++i) {
    ASSERT_EQ(CubeBench::bits(to, i % 70 / 16 * 768 + i / 70 * 16 + i % 70 % 16), i);
  }
}

TEST(CubeExample, E10ScalesFollowTheirData) {
  CubeBench bench(k3510);
  const CubeOperand to = bench.state.view(Space::L0a, Fp4E2m1, 1024);
  const int64_t count = 48 * 1344 / 32;
  loadDataMx(bench.state, to, bench.withBits(Space::L1, Fp4E2m1, int64_t{48} * 1344, identity),
             bench.withBits(
                 Space::L1, Fp8E8m0, count, [](int64_t i) { return i % 251; }, 65536),
             {.mStep = 3, .kStep = 21, .srcStride = 3, .dstStride = 3},
             {.xStep = 3, .yStep = 21, .srcStride = 21, .dstStride = 21});
  const CubeOperand scales = bench.state.view(Space::ScalesA, Fp8E8m0, 64);
  for (int64_t i = 0; i < count; ++i) {
    ASSERT_EQ(CubeBench::bits(scales, i), i % 251);
  }
  EXPECT_EQ(CubeBench::bits(scales, count), std::nullopt);
}

struct SquareMove {
  int64_t from;
  std::array<int64_t, 2> to;
};

void expectSquares(DataType type, const TransposeParams& params, const std::vector<SquareMove>& moves) {
  CubeBench bench(k2201);
  const auto mark = [](int64_t i) { return static_cast<int64_t>(scramble(static_cast<uint64_t>(i)) % 256); };
  const CubeOperand to = bench.state.view(Space::L0b, type);
  loadDataWithTranspose(bench.state, to, bench.withBits(Space::L1, type, 4096, mark), params);
  EXPECT_EQ(origins(to).size(), 2 * moves.size());
  const int64_t side = type == Float ? 16 : 32;
  for (const SquareMove& move : moves) {
    for (int64_t i = 0; i < side * side; ++i) {
      const int64_t p = i / side;
      const int64_t q = i % side;
      const int64_t source = type == Float ? (move.from + q / 8) * 128 + p * 8 + q % 8 : move.from * 512 + i;
      const int64_t target = type == Float ? move.to[p < 8 ? 0 : 1] * 128 + q * 8 + p % 8
                                           : move.to[q < 16 ? 0 : 1] * 512 + q % 16 * 32 + p;
      ASSERT_EQ(CubeBench::bits(to, target), mark(source));
    }
  }
}

TEST(CubeExample, E11E12SquaresOfTwoFractals) {
  for (const DataType type : {Int8, Float}) {
    expectSquares(type, {0, 3, 1, 1, 0, 0}, {{0, {0, 1}}, {2, {2, 3}}, {4, {4, 5}}});
    expectSquares(type, {0, 3, 1, 0, 2, 0}, {{0, {0, 3}}, {2, {1, 4}}, {4, {2, 5}}});
  }
}

TEST(CubeExample, E13E14E15IndicesCountSquares) {
  expectSquares(Int8, {1, 2, 1, 1, 0, 0}, {{2, {0, 1}}, {4, {2, 3}}});
  expectSquares(Int8, {0, 2, 2, 2, 1, 0}, {{0, {0, 2}}, {4, {3, 5}}});
  expectSquares(Int8, {2, 3, 1, 1, 0, 1}, {{4, {0, 1}}, {2, {2, 3}}, {0, {4, 5}}});
}

/// Loads from an image with src[x] = x + 1.
CubeOperand img2col(CubeBench& bench, const Load3dV2Params& params) {
  const CubeOperand to = bench.state.view(Space::L0a, Half);
  loadData(bench.state, to, bench.withValues(Space::L1, Half, 1024, [](int64_t x) { return x + 1; }), params);
  return to;
}

std::vector<double> every(const CubeOperand& operand, int64_t first, int64_t step, int64_t count) {
  std::vector<double> values;
  for (int64_t i = 0; i < count; ++i) {
    values.push_back(CubeBench::value(operand, first + i * step).value_or(NAN));
  }
  return values;
}

double total(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

TEST(CubeExample, E16FourChannelsArePackedTapByTap) {
  CubeBench bench(k2201);
  const CubeOperand x = img2col(bench, {{6, 6}, {1, 1, 3, 3}, {4}, 36, 16});
  EXPECT_THAT(every(x, 0, 1, 8), testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(CubeBench::value(x, 512 + 3), (2 * 6 + 2) * 4 + 4);
  EXPECT_EQ(CubeBench::value(x, 512 + 4), std::nullopt);
}

TEST(CubeExample, E17PaddedThreeByThree) {
  CubeBench bench(k2201);
  const CubeOperand x = img2col(bench, {{4, 4, 1, 1, 1, 1}, {1, 1, 3, 3}, {16}, 144, 16});
  EXPECT_EQ(total(every(x, 0, 1, 2304)), 205600);
  EXPECT_THAT(every(x, 0, 256, 9), testing::ElementsAre(0, 0, 0, 0, 1, 17, 0, 65, 81));
  EXPECT_THAT(every(x, 16, 256, 9), testing::ElementsAre(0, 0, 0, 1, 17, 33, 65, 81, 97));
  EXPECT_THAT(every(x, 80, 256, 9), testing::ElementsAre(1, 17, 33, 65, 81, 97, 129, 145, 161));
  EXPECT_THAT(every(x, 240, 256, 9), testing::ElementsAre(161, 177, 0, 225, 241, 0, 0, 0, 0));
}

TEST(CubeExample, E18StridedWindow) {
  CubeBench bench(k2201);
  const CubeOperand x = img2col(bench, {{5, 5, 1, 2, 2, 1}, {2, 2, 2, 2}, {32}, 32, 16, 48, 0, 0xBC00});
  EXPECT_EQ(total(every(x, 0, 1, 512)), 76576);
  EXPECT_THAT(every(x, 0, 16, 16),
              testing::ElementsAre(-1, -1, -1, -1, 81, 113, 145, -1, 241, 273, 305, -1, -1, -1, -1, -1));
  EXPECT_THAT(every(x, 256, 16, 16),
              testing::ElementsAre(-1, -1, -1, -1, -1, 417, 449, -1, -1, 577, 609, -1, -1, 737, 769, -1));
}

TEST(CubeExample, E19TransposedWindows) {
  const auto probe = [](Space space) {
    CubeBench bench(k2201);
    const CubeOperand to = bench.state.view(space, Float);
    loadData(bench.state, to, bench.withBits(Space::L1, Float, 384, identity),
             Load3dV2Params{{1, 16}, {}, {24, 1}, 24, 16});
    std::vector<int64_t> found;
    for (const int64_t offset : {0, 1, 8, 64, 128, 256, 320, 384, 447, 448}) {
      const std::optional<uint32_t> bits = CubeBench::bits(to, offset);
      found.push_back(bits ? int64_t{*bits} : -1);
    }
    return found;
  };
  EXPECT_THAT(probe(Space::L0a), testing::ElementsAre(0, 8, 1, 128, 64, 256, -1, 320, 383, -1));
  EXPECT_THAT(probe(Space::L0b), testing::ElementsAre(0, 8, 1, 128, 256, 64, 192, 320, 383, -1));
}

std::vector<int64_t> filledBlocks(Space space, int64_t blockElements, const FillParams& params) {
  CubeBench bench(k2201);
  const CubeOperand to = bench.state.view(space, Half);
  initConstValue(bench.state, to, params);
  std::vector<int64_t> blocks;
  for (int64_t block = 0; block < 64; ++block) {
    EXPECT_EQ(CubeBench::bits(to, block * blockElements), CubeBench::bits(to, (block + 1) * blockElements - 1));
    if (CubeBench::bits(to, block * blockElements) == params.initValue) {
      blocks.push_back(block);
    }
  }
  return blocks;
}

TEST(CubeExample, E25E26FillsRunsOfBlocks) {
  EXPECT_THAT(filledBlocks(Space::L1, 16, {5, 3, 5, 77}),
              testing::ElementsAre(0, 1, 2, 8, 9, 10, 16, 17, 18, 24, 25, 26, 32, 33, 34));
  EXPECT_THAT(filledBlocks(Space::L0a, 256, {5, 2, 3, 77}), testing::ElementsAre(0, 1, 5, 6, 10, 11, 15, 16, 20, 21));
}

TEST(CubeExample, E27PadsEachPixelToABlock) {
  CubeBench bench(k2201);
  setAippFunctions(bench.state, {bench.withBits(Space::Gm, Uint8, 1536, [](int64_t i) { return i % 127; })});
  const CubeOperand to = bench.state.view(Space::L1, Int8);
  loadImageToLocal(bench.state, to, {.horizSize = 32, .vertSize = 32, .srcHorizSize = 32});
  EXPECT_THAT(every(to, int64_t{3 * 32 + 5} * 32, 1, 4),
              testing::ElementsAre(101, (1024 + 36) % 127, (1024 + 37) % 127, 0));
  EXPECT_EQ(CubeBench::bits(to, 32767), 0);
  EXPECT_EQ(CubeBench::bits(to, 32768), std::nullopt);
}

}  // namespace
}  // namespace kfcheck
