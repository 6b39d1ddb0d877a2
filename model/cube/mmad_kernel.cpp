#include "model/cube/mmad_kernel.h"

#include <cmath>
#include <cstring>

#include "model/cube/host_isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace kfcheck {
namespace {

/// One row of a fractal of sums in registers, and how many of those the registers hold.
template <HostIsa Isa>
struct SumRow {
  static constexpr int64_t kRows = 2;
  static constexpr int64_t kBlocks = 1;
  std::array<float, kFractalSide> lanes;

  void addProduct(float factor, const SumRow& row) {
    for (size_t i = 0; i < lanes.size(); ++i) {
      lanes[i] = std::fma(factor, row.lanes[i], lanes[i]);
    }
  }
};

#ifdef __x86_64__
template <>
struct SumRow<HostIsa::Avx2> {
  static constexpr int64_t kRows = 4;
  static constexpr int64_t kBlocks = 1;
  __m256 left, right;

  [[KFCHECK_AVX2]] void addProduct(float factor, const SumRow& row) {
    left = _mm256_fmadd_ps(_mm256_set1_ps(factor), row.left, left);
    right = _mm256_fmadd_ps(_mm256_set1_ps(factor), row.right, right);
  }
};

template <>
struct SumRow<HostIsa::Avx512> {
  static constexpr int64_t kRows = 8;
  static constexpr int64_t kBlocks = 3;
  __m512 lanes;

  [[KFCHECK_AVX512]] void addProduct(float factor, const SumRow& row) {
    lanes = _mm512_fmadd_ps(_mm512_set1_ps(factor), row.lanes, lanes);
  }
};
#endif

template <class Row, int64_t Blocks>
KFCHECK_INLINE inline void multiplyBlocks(const BandProduct product, int64_t firstRow, int64_t firstBlock) {
  const float* a = product.a + firstRow * BandProduct::kPitch;
  const float* b = product.b + firstBlock * product.bBlockFloats;
  std::byte* home = product.sums + firstBlock * product.sumBlockBytes + firstRow * kSumRowBytes;
  Row sums[Blocks][Row::kRows];
#pragma unroll
  for (int64_t block = 0; block < Blocks; ++block) {
#pragma unroll
    for (int64_t i = 0; i < Row::kRows; ++i) {
      std::memcpy(&sums[block][i], home + block * product.sumBlockBytes + i * kSumRowBytes, kSumRowBytes);
    }
  }
  for (int64_t k = 0; k < product.depth; ++k) {
    Row right[Blocks];
#pragma unroll
    for (int64_t block = 0; block < Blocks; ++block) {
      std::memcpy(&right[block], b + block * product.bBlockFloats + k * kFractalSide, kSumRowBytes);
    }
#pragma unroll
    for (int64_t i = 0; i < Row::kRows; ++i) {
#pragma unroll
      for (int64_t block = 0; block < Blocks; ++block) {
        sums[block][i].addProduct(a[i * BandProduct::kPitch + k], right[block]);
      }
    }
  }
#pragma unroll
  for (int64_t block = 0; block < Blocks; ++block) {
#pragma unroll
    for (int64_t i = 0; i < Row::kRows; ++i) {
      std::memcpy(home + block * product.sumBlockBytes + i * kSumRowBytes, &sums[block][i], kSumRowBytes);
    }
  }
}

/// Takes as many column blocks at a time as it can, but does not leave a single one for the end.
template <class Row, int64_t Blocks>
KFCHECK_INLINE inline void multiplyFrom(const BandProduct& product, int64_t block) {
  for (; block + Blocks <= product.columnBlocks && (Blocks < 3 || product.columnBlocks - block != 4); block += Blocks) {
    for (int64_t row = 0; row < product.rows; row += Row::kRows) {
      multiplyBlocks<Row, Blocks>(product, row, block);
    }
  }
  if constexpr (Blocks > 1) {
    multiplyFrom<Row, Blocks - 1>(product, block);
  }
}

}  // namespace

void multiplyBand(const BandProduct& product) {
  vectorised([&](auto isa) KFCHECK_INLINE {
    using Row = SumRow<decltype(isa)::value>;
    multiplyFrom<Row, Row::kBlocks>(product, 0);
  });
}

}  // namespace kfcheck
