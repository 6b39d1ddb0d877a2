#include "harness/reference/multiply_add.h"

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <random>

#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

constexpr std::array kOrders{MultiplyOrder::Serpentine, MultiplyOrder::Zigzag, MultiplyOrder::Blocked};

template <class Element>
struct Owned {
  /// Small integers, or else fractions.
  Owned(int64_t rows, int64_t columns, std::mt19937& random, bool whole = true)
      : values(static_cast<size_t>(rows * columns)) {
    const auto next = [&] { return static_cast<float>(static_cast<int>(random() % 2001) - 1000) / 133; };
    for (Element& value : values) {
      if constexpr (std::is_arithmetic_v<Element>) {
        value = static_cast<Element>(whole ? std::trunc(next()) : next());
      } else {
        value = {std::trunc(next()), std::trunc(next())};
      }
    }
    view = random() % 2 == 0 ? MatrixView<Element>::rowMajor(values.data(), rows, columns)
                             : MatrixView<Element>::columnMajor(values.data(), rows, columns);
  }

  template <class Sum>
  [[nodiscard]] Eigen::Matrix<Sum, -1, -1> asEigen() const {
    return Eigen::Matrix<Sum, -1, -1>::NullaryExpr(view.rows, view.columns,
                                                   [&](int64_t i, int64_t j) { return static_cast<Sum>(view(i, j)); });
  }

  std::vector<Element> values;
  MatrixView<Element> view;
};

template <class Input, class Sum>
void expectEigensResult() {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    const auto extent = [&](uint32_t most) { return static_cast<int64_t>(random() % most); };
    const int64_t m = extent(20);
    const int64_t n = extent(round % 4 == 0 ? 90 : 20);
    const int64_t k = extent(20);
    const Owned<Input> a(m, k, random);
    const Owned<Input> b(k, n, random);
    Owned<Sum> c(m, n, random);
    Owned<Sum> d(m, n, random);
    Eigen::Matrix<Sum, -1, -1> expected = c.template asEigen<Sum>();
    // Eigen offsets a null pointer when it multiplies empty matrices.
    if (m * n * k != 0) {
      expected += a.template asEigen<Sum>().lazyProduct(b.template asEigen<Sum>());
    }
    // D then lies on C, in the same layout or the other.
    d.view.data = round % 2 == 0 ? c.view.data : d.view.data;
    multiplyAdd(d.view, a.view.readOnly(), b.view.readOnly(), c.view.readOnly(),
                kOrders[static_cast<size_t>(round % 3)]);
    ASSERT_TRUE(d.template asEigen<Sum>() == expected) << m << " x " << n << " x " << k;
  }
}

TEST(MultiplyAdd, RealsEqualEigen) {
  expectEigensResult<float, float>();
  expectEigensResult<double, double>();
}
TEST(MultiplyAdd, IntegersEqualEigen) { expectEigensResult<int8_t, int32_t>(); }
TEST(MultiplyAdd, ComplexEqualsEigen) { expectEigensResult<std::complex<float>, std::complex<float>>(); }

TEST(MultiplyAdd, BlockedHasTheBitsOfSerpentineOnEveryInstructionSet) {
  std::mt19937 random(3);
  for (const auto& [m, n, k] : {std::array<int64_t, 3>{530, 37, 140}, {7, 531, 260}, {64, 64, 64}, {13, 113, 5}}) {
    const Owned<float> a(m, k, random, false);
    const Owned<float> b(k, n, random, false);
    const Owned<float> c(m, n, random, false);
    const Owned<float> slow(m, n, random);
    multiplyAdd(slow.view, a.view.readOnly(), b.view.readOnly(), c.view.readOnly(), MultiplyOrder::Serpentine);
    for (const HostIsa isa : {HostIsa::Portable, HostIsa::Avx2, HostIsa::Avx512}) {
      const HostIsaLimit limit(isa);
      const Owned<float> fast(m, n, random);
      multiplyAdd(fast.view, a.view.readOnly(), b.view.readOnly(), c.view.readOnly());
      EXPECT_TRUE(fast.asEigen<float>() == slow.asEigen<float>());
    }
  }
}

TEST(MultiplyAdd, VisitsInTheDocumentedOrders) {
  std::string trail;
  const auto note = [&](int64_t row, int64_t column, ComplexStep) {
    trail += std::to_string(row) + std::to_string(column) + " ";
  };
  forEachZigzag(4, 4, note);
  EXPECT_EQ(trail, "00 10 11 01 20 30 31 21 22 32 33 23 02 12 13 03 ");
  trail.clear();
  forEachSerpentine(3, 2, [&](int64_t row, int64_t column, ComplexStep step) {
    trail += step == ComplexStep::Corner ? "*" : "";
    note(row, column, step);
  });
  EXPECT_EQ(trail, "00 10 *20 *21 11 *01 ");
}

TEST(MultiplyAdd, ColumnAndCornerStepsRoundDifferently) {
  const std::complex<float> large(4096, 4096);
  const std::complex<float> one(1, 0);
  EXPECT_EQ(multiplyAdd(large, large, one, ComplexStep::Column).real(), 0);
  EXPECT_EQ(multiplyAdd(large, large, one, ComplexStep::Corner).real(), 1);
}

TEST(MultiplyAdd, DMayBeAnInput) {
  std::array<int, 4> values{1, 2, 3, 4};
  const auto all = MatrixView<int>::rowMajor(values.data(), 2, 2);
  multiplyAdd(all, all.readOnly(), all.readOnly(), all.readOnly());
  EXPECT_THAT(values, testing::ElementsAre(8, 12, 18, 26));
  EXPECT_THROW(multiplyAdd(all, MatrixView<const int>::rowMajor(values.data(), 2, 1), all.readOnly(), all.readOnly()),
               std::invalid_argument);
}

}  // namespace
}  // namespace kfcheck
