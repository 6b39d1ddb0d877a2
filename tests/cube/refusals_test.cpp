// What the buffers and instructions refuse.
#include "tests/cube/cube_fixture.h"

namespace kfcheck {
namespace {

using enum DataType;

class CubeRefusal : public testing::Test {
 protected:
  CubeOperand older(Space space, DataType type = Half, int64_t offset = 0) {
    return older_.state.view(space, type, offset);
  }
  CubeOperand newer(Space space, DataType type = Half, int64_t offset = 0) {
    return newer_.state.view(space, type, offset);
  }

  CubeBench older_{Chip::Ascend2201};
  CubeBench newer_{Chip::Ascend3510};
};

TEST_F(CubeRefusal, BoundsAndAlignment) {
  const Load2dParams two{.repeatTimes = 2, .srcStride = 1};
  loadData(older_.state, older(Space::L0a, Half, 65536 - 1024), older(Space::L1), two);
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a, Half, 65536 - 512), older(Space::L1), two), Bounds, "L0A");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a, Half, 256), older(Space::L1), two), Alignment, "L0A");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1, Half, 16), two), Alignment, "L1");
  EXPECT_REFUSED(loadData(newer_.state, newer(Space::L0a), newer(Space::L1), Load2dV2Params{0, 0, 1, 2, -1, 1}), Bounds,
                 "L1");
  EXPECT_REFUSED(loadData(newer_.state, newer(Space::L0a), newer(Space::L1),
                          Load2dV2Params{UINT32_MAX, UINT32_MAX, 1, 1, INT32_MIN, 1}),
                 Bounds, "L1");
  EXPECT_REFUSED(
      mmad(older_.state, {older(Space::L0c, Float, 512), older(Space::L0a), older(Space::L0b)}, {16, 16, 16}),
      Alignment, "L0C");
  EXPECT_REFUSED(mmad(older_.state, {older(Space::L0c, Float), older(Space::L0a), older(Space::L0b)}, {256, 256, 16}),
                 Bounds, "L0C");
}

TEST_F(CubeRefusal, FieldsOutsideTheirRange) {
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), Load2dParams{.repeatTimes = 256}), Range,
                 "repeatTimes");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), Load3dV2Params{.filter = {0}}), Range,
                 "strideW");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), Load3dV2Params{.options = {12}}), Range,
                 "channelSize");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), Load3dV2Params{{4, 4}, {}, {16}, 16, 32}),
                 Range, "mExtension");
  EXPECT_REFUSED(loadData(newer_.state, newer(Space::L0a), newer(Space::L1), Load3dV2Params{{4, 4}, {}, {16}, 16, 16}),
                 Range, "dstStride");
  EXPECT_REFUSED(
      loadData(newer_.state, newer(Space::L0a, Int8), newer(Space::L1, Int8), Load2dV2Params{0, 0, 1, 1, 1, 2, 1}),
      Range, "mStep");
  EXPECT_REFUSED(setLoadDataBoundary(older_.state, 512), Range, "boundary");
}

TEST_F(CubeRefusal, UnsupportedFormsByName) {
  Load3dV1Params packed{.image = {4, 4}, .filter = {}, .jumpStride = 1, .repeatTime = 1, .cSize = 1};
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), packed), Unsupported, "cSize");
  EXPECT_REFUSED(
      loadData(older_.state, older(Space::L0a), older(Space::L1), Load3dV2Params{.options = {.enSmallK = 1}}),
      Unsupported, "enSmallK");
  EXPECT_REFUSED(loadData(older_.state, older(Space::L0a), older(Space::L1), Load2dV2Params{}), Unsupported,
                 "LoadData2DParamsV2");
  EXPECT_REFUSED(
      loadDataWithTranspose(newer_.state, newer(Space::L0b, Float), newer(Space::L1, Float), TransposeV2Params{{0, 1}}),
      Unsupported, "LoadData2dTransposeParamsV2");
}

TEST_F(CubeRefusal, PathsAndTypesOfTheOtherChip) {
  EXPECT_REFUSED(loadDataWithTranspose(newer_.state, newer(Space::L0a), newer(Space::L1), TransposeParams{}), Path,
                 "L0A");
  EXPECT_REFUSED(initConstValue(newer_.state, newer(Space::L0b), {}), Path, "L0B");
  EXPECT_REFUSED(mmad(newer_.state, {newer(Space::L0c, Int32), newer(Space::L0a, Int4), newer(Space::L0b, Int4)}, {}),
                 Type, "int4");
  EXPECT_REFUSED(
      mmad(older_.state, {older(Space::L0c, Float), older(Space::L0a, Hifloat8), older(Space::L0b, Hifloat8)}, {}),
      Type, "hifloat8");
}

TEST_F(CubeRefusal, OverlappingFractals) {
  const auto transpose = [&](int64_t dstGap, int64_t dstFracGap) {
    loadDataWithTranspose(older_.state, older(Space::L0b, Int8), older(Space::L1, Int8),
                          TransposeParams{0, 3, 1, dstGap, dstFracGap});
  };
  transpose(1, 2);
  EXPECT_REFUSED(transpose(0, 0), Overlap, "dstGap and dstFracGap");
  EXPECT_REFUSED(transpose(1, 3), Overlap, "dstGap and dstFracGap");
}

TEST_F(CubeRefusal, ABufferOfAnotherCore) {
  CubeBench vector(Chip::Ascend2201, CoreId::Aiv0);
  const CubeOperand global = older_.withBits(Space::Gm, Half, 16, identity);
  dataCopy(vector.state, vector.state.view(Space::Ub, Half), global, 16);
  EXPECT_REFUSED(dataCopy(vector.state, vector.state.view(Space::L1, Half), global, 16), WrongCore, "L1");
  EXPECT_REFUSED(dataCopy(older_.state, older(Space::Ub), global, 16), WrongCore, "UB");
}

TEST_F(CubeRefusal, AWatchpointExcludesItsStartAndIncludesItsEnd) {
  const CubeOperand global = newer_.withBits(Space::Gm, Half, 16, identity);
  const auto write = [&](int64_t block) { dataCopy(newer_.state, newer(Space::Ub, Half, 32 * block), global, 16); };
  checkLocalMemoryIa(newer_.state, {.enableBit = 2, .startAddr = 1, .endAddr = 3, .isMteWrite = 1, .isEnable = 1});
  write(1);
  write(4);
  EXPECT_REFUSED(write(2), Watchpoint, "UB");
  EXPECT_REFUSED(write(3), Watchpoint, "UB");
  checkLocalMemoryIa(newer_.state, {.enableBit = 2});
  write(3);
}

TEST(CubeBuffer, StartsUndefinedAlthoughItsStorageIsReused) {
  for (int round = 0; round < 2; ++round) {
    CubeBench bench(Chip::Ascend2201);
    const CubeOperand out = bench.withBits(Space::Gm, Half, 16, identity);
    EXPECT_REFUSED(dataCopy(bench.state, out, bench.state.view(Space::L1, Half), 16), Undefined, "L1");
    dataCopy(bench.state, bench.state.view(Space::L1, Half), out, 16);
  }
}

}  // namespace
}  // namespace kfcheck
