#include <deque>

#include "tests/vector/vector_core.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using Tag = ArgumentType::Tag;

Argument modeOf(Tag tag, uint8_t value) { return {{Kind::Object, Element::Other, 0, tag, value}}; }

class RegisterCode : public VectorCoreTest {
 protected:
  RegisterCode() : VectorCoreTest(Chip::Ascend3510) { put(0, counting<float>(256)); }

  Argument variable(Element element) {
    auto& storage = variables_.emplace_back();
    return {{Kind::Object, element, sizeof storage}, 0, storage.data()};
  }

  Argument loaded(Element element, int64_t offset, int distribution = 0) {
    const Argument result = variable(element);
    run("vlds", result, ub(element, offset), 0, distribution);
    return result;
  }

  /// For the first lanes of 32 bits.
  Argument first(uint32_t count) {
    const Argument predicate = variable(Element::Uint8);
    run("plt_b32", predicate, Argument{{Kind::Number, Element::Uint32, 4}, count, reinterpret_cast<std::byte*>(&left)},
        1);
    return predicate;
  }

  template <class T = float>
  static std::vector<T> lanesOf(const Argument& source, size_t count) {
    std::vector<T> values(count);
    std::memcpy(values.data(), source.place, count * sizeof(T));
    return values;
  }

  const Argument zeroing = modeOf(Tag::Merging, 2);
  uint32_t left = 0;

 private:
  std::deque<std::array<std::byte, 328>> variables_;
};

TEST_F(RegisterCode, APredicateCountsDownAndZeroesOrMerges) {
  first(100);
  EXPECT_EQ(left, 36);
  const Argument sum = loaded(Element::Float, 256);
  run("vadds", sum, loaded(Element::Float, 0), 0.5F, first(2), modeOf(Tag::Merging, 1));
  EXPECT_EQ(left, 0);
  EXPECT_THAT(lanesOf(sum, 3), ElementsAre(0.5, 1.5, 66));
  run("vmula", sum, sum, loaded(Element::Float, 12, 3), first(2), zeroing);
  EXPECT_THAT(lanesOf(sum, 3), ElementsAre(2, 6, 0));
}

TEST_F(RegisterCode, ALoadReadsOnlyAsFarAsItsLanesAreUsed) {
  const Argument sum = variable(Element::Float);
  run("vadd", sum, loaded(Element::Float, 0), loaded(Element::Float, 256), first(64), zeroing);
  run("vsts", sum, floatsAt(2048), 8, 2, first(5));
  EXPECT_EQ(touched(Use::Read), byteRanges({{0, 20}, {256, 276}}));
  EXPECT_EQ(touched(Use::Write), byteRanges({{2080, 2100}}));
  accesses.clear();
  run("vcadd", sum, loaded(Element::Float, 512), first(3), zeroing);
  EXPECT_THAT(lanesOf(sum, 2), ElementsAre(387, 0));
  EXPECT_EQ(touched(Use::Read), byteRanges({{512, 524}}));
}

TEST_F(RegisterCode, NoReadIsLostWhenManyLoadsMeet) {
  const Argument sum = loaded(Element::Float, 0);
  for (int64_t offset = 32; offset < 320; offset += 32) {
    run("vadd", sum, sum, loaded(Element::Float, offset), first(8), zeroing);
  }
  run("vsts", sum, floatsAt(2048), 0, 2, first(64));
  EXPECT_EQ(touched(Use::Read), byteRanges({{0, 320}}));
}

TEST_F(RegisterCode, ConvertsThroughPackingStoresAndUnpackingLoads) {
  const Argument halves = variable(Element::Half);
  run("vcvt", halves, loaded(Element::Float, 0), first(3), modeOf(Tag::Rounding, 0), modeOf(Tag::Part, 0), zeroing);
  run("vsts", halves, halvesAt(2048), 0, 7, first(3));
  EXPECT_THAT(get<uint16_t>(2048, 3), ElementsAre(0, 0x3C00, 0x4000));
  const Argument floats = variable(Element::Float);
  run("vcvt", floats, loaded(Element::Half, 2048, 14), first(4), modeOf(Tag::Part, 0), zeroing);
  run("vsts", floats, floatsAt(4096), 0, 2, first(4));
  EXPECT_THAT(get<float>(4096, 3), ElementsAre(0, 1, 2));
  EXPECT_TRUE(isDefined(4096, 12));
  EXPECT_FALSE(isDefined(4108, 1));
  run("vcvt", halves, floats, first(3), modeOf(Tag::Part, 1), zeroing);
  EXPECT_THAT(lanesOf<uint16_t>(halves, 4), ElementsAre(0, 0, 0, 0x3C00));
}

TEST_F(RegisterCode, ComparesSelectsAndSqueezes) {
  const Argument values = loaded(Element::Float, 0);
  const Argument large = variable(Element::Uint8);
  const Argument result = variable(Element::Float);
  run("vcmps_gt", large, values, 1.0F, first(4));
  run("vsel", result, values, loaded(Element::Float, 256), large);
  EXPECT_THAT(lanesOf(result, 5), ElementsAre(64, 65, 2, 3, 68));
  for (int time = 0; time < 2; ++time) {
    run("vsqz", result, values, large, 1);
    run("vstur", 0, result, floatsAt(2048), 1);
  }
  EXPECT_THAT(get<float>(2048, 4), ElementsAre(2, 3, 2, 3));
  EXPECT_EQ(run("get_ar"), 16);
  run("psts", large, ub(Element::Uint32, 4096), 0, 1);
  EXPECT_THAT(get<uint8_t>(4096, 2), ElementsAre(0x50, 0));
}

TEST_F(RegisterCode, ShufflesAndGathers) {
  const Argument even = variable(Element::Float);
  const Argument odd = variable(Element::Float);
  run("vlds", even, odd, floatsAt(0), 0, 19);
  EXPECT_THAT(lanesOf(odd, 2), ElementsAre(1, 3));
  run("vintlv", even, odd, even, odd);
  EXPECT_EQ(lanesOf(odd, 64), counting<float>(64, 64));
  const Argument indices = variable(Element::Int32);
  run("vci", indices, 10, 1);
  run("vgather2", even, floatsAt(32), indices, first(2));
  EXPECT_THAT(lanesOf(even, 3), ElementsAre(81, 80, 0));
  run("vsldb", even, floatsAt(0), 4 << 16, first(9));
  EXPECT_THAT(lanesOf(even, 17), testing::IsSupersetOf({7.0F, 32.0F, 39.0F}));
  EXPECT_EQ(lanesOf(even, 17).back(), 0);
}

TEST_F(RegisterCode, CarriesAndWideProductsMakeLongerIntegers) {
  put<int32_t>(0, {-1, 3});
  put<int32_t>(256, {8, 5});
  const Argument first32 = loaded(Element::Int32, 0);
  const Argument second32 = loaded(Element::Int32, 256);
  const Argument low = variable(Element::Int32);
  const Argument high = variable(Element::Int32);
  const Argument carries = variable(Element::Uint8);
  run("vsubc", carries, low, first32, second32, first(2));
  EXPECT_THAT(lanesOf<int32_t>(low, 2), ElementsAre(-9, -2));
  run("vaddcs", carries, high, second32, second32, carries, first(2));
  EXPECT_THAT(lanesOf<int32_t>(high, 2), ElementsAre(17, 10));
  run("vmull", low, high, first32, second32, first(2));
  EXPECT_THAT(lanesOf<int32_t>(low, 2), ElementsAre(-8, 15));
  EXPECT_THAT(lanesOf<int32_t>(high, 2), ElementsAre(-1, 0));
}

TEST_F(RegisterCode, UpdatesAPointerAndChecksIt) {
  int64_t place = 0;
  Argument pointer = floatsAt(256);
  pointer.place = reinterpret_cast<std::byte*>(&place);
  const Argument values = variable(Element::Float);
  run("vlds", values, pointer, 16, 0, 1);
  EXPECT_EQ(lanesOf(values, 1)[0], 64);
  EXPECT_EQ(place, 320);
  EXPECT_EQ(faultOf([&] { loaded(Element::Float, 4); }), CubeFault::Kind::Alignment);
  EXPECT_EQ(faultOf([&] { run("vsts", values, floatsAt(1 << 20), 0, 2, first(1)); }), CubeFault::Kind::Bounds);
  EXPECT_THROW(loaded(Element::Float, 0, 21), NotModelled);
}

TEST_F(RegisterCode, AStoreAsIntegersKeepsTheTypeThatComputedTheLanes) {
  Argument sum = variable(Element::Float);
  run("vadd", sum, loaded(Element::Float, 0), loaded(Element::Float, 256), first(64), zeroing);
  sum.type.element = Element::Int32;
  run("vsts", sum, ub(Element::Int32, 2048), 0, 2, first(64));
  EXPECT_EQ(accesses.back().operand.type, DataType::Float);
}

}  // namespace
}  // namespace kfcheck::kernel
