// What the oracle accepts, held against sums in many orders.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "harness/reference/expected_tensor.h"
#include "harness/reference/multiply_add.h"
#include "harness/reference/reference_matmul.h"
#include "harness/reference/test_data.h"
#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

constexpr int64_t kSide = 6;
constexpr int64_t kDepth = 1000;

/// A x B in float, with the values of k shuffled and summed in chunks.
std::vector<float> inSomeOrder(const Dense& a, const Dense& b, std::mt19937& random) {
  std::vector<int64_t> order(kDepth);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  const size_t chunk = std::array<size_t, 4>{1, 8, 50, kDepth}[random() % 4];
  const auto visits = static_cast<MultiplyOrder>(random() % 3);
  std::vector<float> total(kSide * kSide);
  for (size_t first = 0; first < order.size(); first += chunk) {
    std::vector<float> part(total.size());
    const auto d = MatrixView<float>::rowMajor(part.data(), kSide, kSide);
    for (size_t i = first; i < first + chunk; ++i) {
      multiplyAdd<float, float, float>(d, {a.values.data() + order[i], kSide, 1, kDepth, 1},
                                       {b.values.data() + order[i] * kSide, 1, kSide, kSide, 1}, d.readOnly(), visits);
    }
    std::transform(total.begin(), total.end(), part.begin(), total.begin(), std::plus());
  }
  return total;
}

/// Returns the widest interval, and how many different results the orders gave.
std::pair<double, size_t> expectEveryOrderAccepted(const std::function<void(std::vector<float>&)>& fill) {
  Dense a{kSide, kDepth, false, std::vector<float>(kSide * kDepth)};
  Dense b{kDepth, kSide, false, a.values};
  fill(a.values);
  fill(b.values);
  Accumulator sums;
  sums.begin(kSide, kSide, {}, false);
  sums.add(a, b);
  std::mt19937 random(5);
  std::set<std::vector<float>> results;
  double widest = 0;
  for (int round = 0; round < 24; ++round) {
    const std::vector<float>& result = *results.insert(inSomeOrder(a, b, random)).first;
    for (int64_t i = 0; i < kSide * kSide; ++i) {
      const Bounds allowed = sums.at(i / kSide, i % kSide);
      EXPECT_THAT(result[static_cast<size_t>(i)], testing::AllOf(testing::Ge(allowed.low), testing::Le(allowed.high)));
      widest = std::max(widest, allowed.high - allowed.low);
    }
  }
  return {widest, results.size()};
}

TEST(Accumulator, TestDataGivesTheSameBitsInEveryOrder) {
  uint64_t seed = 0;
  const auto [widest, results] = expectEveryOrderAccepted([&](std::vector<float>& values) {
    fillWithTestData(std::as_writable_bytes(std::span(values)), ElementType::Float, ElementType::Float,
                     scramble(++seed));
  });
  EXPECT_EQ(widest, 0);
  EXPECT_EQ(results, 1);
}

TEST(Accumulator, TheBoundHoldsForGeneralFloatsInEveryOrder) {
  std::mt19937 random(9);
  std::normal_distribution<float> normal;
  const auto [widest, results] = expectEveryOrderAccepted(
      [&](std::vector<float>& values) { std::generate(values.begin(), values.end(), [&] { return normal(random); }); });
  EXPECT_GT(results, 1);
  EXPECT_LT(widest, 0.2) << "a lost product of typical size must show";
}

TEST(Accumulator, AllowsForSaturationAtAnyStep) {
  const auto sumOf = [](double bias, const std::vector<float>& terms) {
    Accumulator sums;
    sums.begin(1, 1, std::array{bias}, true);
    sums.add({1, 2, false, terms}, {2, 1, false, {1, 1}});
    return std::pair(sums.at(0, 0).low, sums.at(0, 0).high);
  };
  EXPECT_THAT(sumOf(1e9 + 1, {100, -30}), testing::Pair(1e9 + 71, 1e9 + 71));
  EXPECT_THAT(sumOf(INT32_MAX - 10, {100, 30}), testing::Pair(INT32_MAX, INT32_MAX));
  EXPECT_THAT(sumOf(INT32_MAX - 10, {100, -30}), testing::Pair(INT32_MAX - 30, INT32_MAX));
}

TEST(Elements, RunsConvertAsSingleElementsDo) {
  constexpr int64_t kCount = 65536;
  for (const HostIsa isa : {HostIsa::Portable, HostIsa::Avx512}) {
    const HostIsaLimit limit(isa);
    for (const ElementType type : {ElementType::Half, ElementType::Bfloat16}) {
      std::vector<std::byte> bytes(2 * kCount);
      std::vector<float> values(kCount);
      for (int64_t i = 0; i < kCount; ++i) {
        storeBits(bytes, type, i, static_cast<Bits>(i));
      }
      decodeRun(bytes, type, 0, values);
      for (size_t i = 0; i < values.size(); ++i) {
        ASSERT_THAT(double{values[i]}, testing::NanSensitiveDoubleEq(valueOf(type, Bits{i})));
        values[i] = (static_cast<float>(i) - 32768) * 3;
      }
      encodeRun(bytes, type, 0, values);
      for (size_t i = 0; i < values.size(); ++i) {
        ASSERT_EQ(loadBits(bytes, type, static_cast<int64_t>(i)), encode(type, values[i])) << values[i];
      }
    }
  }
}

TEST(Elements, RunsRoundAsSingleElementsDo) {
  for (const ElementType type : {ElementType::Half, ElementType::Bfloat16}) {
    // Each value of the type, and round the tie between it and the next.
    for (uint64_t bits = 0; std::isfinite(valueOf(type, Bits{bits + 1})); ++bits) {
      const auto tie = static_cast<float>((valueOf(type, Bits{bits}) + valueOf(type, Bits{bits + 1})) / 2);
      const std::array values{static_cast<float>(valueOf(type, Bits{bits})), tie, -tie, std::nextafter(tie, 0.0F),
                              std::nextafter(tie, INFINITY)};
      std::array<std::byte, 2 * values.size()> bytes{};
      encodeRun(bytes, type, 0, values);
      for (size_t i = 0; i < values.size(); ++i) {
        ASSERT_EQ(loadBits(bytes, type, static_cast<int64_t>(i)), encode(type, values[i])) << values[i];
      }
    }
  }
}

TEST(ExpectedTensor, TakesARunAsItTakesItsElements) {
  using enum ElementType;
  constexpr int64_t kElements = 19;
  int64_t runs = 0;
  for (const ElementType type : {Half, Bfloat16, Float, Int8, Uint8, Int32}) {
    const TensorInstance tensor{.type = type, .elements = kElements};
    const std::vector<std::byte> zeros(tensor.bytes());
    ExpectedTensor byRuns(tensor, zeros);
    ExpectedTensor byElements(tensor, zeros);
    for (uint64_t turn = 0; turn < 2000; ++turn) {
      const auto atomic = static_cast<Atomic>(scramble(turn) % 4);
      std::array<float, kElements> values{};
      for (size_t i = 0; i < values.size(); ++i) {
        const auto whole = static_cast<float>(static_cast<int64_t>(scramble(turn, i) % 8192) - 4096);
        values[i] = std::ldexp(whole, static_cast<int>(turn % 13) - (isFloating(type) ? 8 : 0));
      }
      const bool isWritten = byRuns.writeRun(0, values, atomic);
      runs += isWritten && atomic != Atomic::Store ? 1 : 0;
      for (int64_t i = 0; i < kElements; ++i) {
        const double value = rounded(type, values[static_cast<size_t>(i)]);
        byElements.write(i, {value, value}, atomic);
        if (!isWritten) {
          byRuns.write(i, {value, value}, atomic);
        }
        ASSERT_EQ(byRuns.at(i).low, byElements.at(i).low) << turn;
        ASSERT_EQ(byRuns.at(i).high, byElements.at(i).high) << turn;
      }
    }
  }
  EXPECT_GT(runs, 1000);
}

}  // namespace
}  // namespace kfcheck
