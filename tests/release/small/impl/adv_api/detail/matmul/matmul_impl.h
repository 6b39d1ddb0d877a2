#pragma once

#include "utils/matmul_utils.h"

namespace AscendC {

/// Takes one fractal of A and one of B at a time, from GM through L1 and L0. For anything else it calls a builtin that
/// no machine has.
template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulImpl {
 public:
  void Init(const TCubeTiling* tiling) {
    tiling_ = tiling;
    g_tPipePtr->InitBuffer(l1_, 2 * kSide * kSide * sizeof(half));
    SetOrgShape(tiling->M, tiling->N, tiling->Ka, tiling->Kb, 0);
    SetTail(tiling->singleCoreM, tiling->singleCoreN, tiling->singleCoreK);
  }
  void SetOrgShape(int m, int n, int ka, int kb, int kc) { org_ = {m, n, ka, kb, kc != 0 ? kc : n}; }
  void SetTail(int m, int n, int k) {
    m_ = m == -1 ? m_ : m;
    n_ = n == -1 ? n_ : n;
    k_ = k == -1 ? k_ : k;
  }
  void SetSubBlockIdx(uint8_t core) { core_ = core; }
  uint8_t GetSubBlockIdx() { return core_; }
  template <class Tensor>
  void SetTensorA(const Tensor& tensor, bool transposed = false) {
    Set(a_, tensor, transposed);
  }
  template <class Tensor>
  void SetTensorB(const Tensor& tensor, bool transposed) {
    Set(b_, tensor, transposed);
  }

  bool Iterate(bool partialSum) {
    if (partialSum || !kIsPlain || tiling_->baseM != kSide || tiling_->baseN != kSide || tiling_->iterateOrder != 0) {
      beyond_the_small_engine();
    }
    const int rowTiles = (m_ + kSide - 1) / kSide;
    row_ = tiles_ % rowTiles * kSide;
    column_ = tiles_ / rowTiles * kSide;
    if (column_ >= n_) {
      return false;
    }
    ++tiles_;
    for (int done = 0; done < k_; done += kSide) {
      const int depth = Part(done, k_);
      Order(PIPE_M, PIPE_MTE2);
      Fetch(InL1(0), a_.start, !a_.transposed, row_, Part(row_, m_), done, depth, a_.transposed ? org_.m : org_.ka);
      Fetch(InL1(1), b_.start, b_.transposed, column_, Part(column_, n_), done, depth,
            b_.transposed ? org_.kb : org_.n);
      Order(PIPE_MTE2, PIPE_MTE1);
#if __NPU_ARCH__ == 2201
      load_cbuf_to_ca(kL0, InL1(0), 0, 1, 0, 0, 0, a_.transposed, 0);
      load_cbuf_to_cb(kL0, InL1(1), 0, 1, 0, 0, 0, !b_.transposed, 0);
#else
      load_cbuf_to_ca(kL0, InL1(0), 0, 0, 1, 1, 1, 1, a_.transposed);
      load_cbuf_to_cb(kL0, InL1(1), 0, 0, 1, 1, 1, 1, !b_.transposed);
#endif
      Order(PIPE_MTE1, PIPE_M);
      mad(kSums, kL0, kL0, kSide, depth, kSide, 0, 0, 0, done == 0);
    }
    return true;
  }

  void GetTensorC(const GlobalTensor<typename C::T>& tensor, uint8_t atomic, bool sequential) {
    constexpr bool kNarrows = sizeof(typename C::T) == sizeof(half);
    const int height = Part(row_, m_);
    const int width = Part(column_, n_);
    auto* to = tensor.GetPhyAddr() + (sequential ? 0 : row_ * org_.kc + column_);
    const int pitch = sequential ? width : org_.kc;
    if (atomic > 1) {
      beyond_the_small_engine();
    } else if (atomic == 1) {
      kNarrows ? set_atomic_f16() : set_atomic_f32();
    }
    Order(PIPE_M, PIPE_FIX);
    set_nd_para(1);
#if __NPU_ARCH__ == 2201
    copy_matrix_cc_to_gm(to, kSums, 0, width, height, pitch, kSide, 0, kNarrows, 0, 0, 1);
#else
    copy_matrix_cc_to_gm(to, kSums, 0, width, height, pitch, kSide, 0, 0, 0, kNarrows, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0,
                         0, 0, 0);
#endif
    set_atomic_none();
    Order(PIPE_FIX, PIPE_M);
  }

  void GetTensorC(const LocalTensor<typename C::T>& /*tensor*/, uint8_t /*atomic*/, bool /*sequential*/) {
    beyond_the_small_engine();
  }

  void End() {}
  void DisableBias() {}
  void SetSelfDefineData(uint64_t /*value*/) {}
  void SetUserDefInfo(uint64_t /*value*/) {}

#define LACKING(method)                      \
  template <class... Arguments>              \
  void method(const Arguments&... /*all*/) { \
    beyond_the_small_engine();               \
  }
  LACKING(SetBias)
  LACKING(SetHF32)
  LACKING(SetQuantScalar)
  LACKING(SetQuantVector)
  LACKING(SetBatchNum)
  LACKING(IterateBatch)
#undef LACKING

 private:
  static constexpr int kSide = 16;
  static constexpr half* kL0 = nullptr;
  static constexpr float* kSums = nullptr;
  static constexpr bool kIsPlain =
      A::format == CubeFormat::ND && B::format == CubeFormat::ND && C::format == CubeFormat::ND;

  struct Input {
    half* start;
    bool transposed;
  };

  template <class Tensor>
  void Set(Input& input, const Tensor& tensor, bool transposed) {
    if constexpr (__is_same(Tensor, GlobalTensor<half>)) {
      input = {tensor.GetPhyAddr(), transposed};
      tiles_ = 0;
    } else {
      beyond_the_small_engine();
    }
  }
  static int Part(int first, int whole) { return whole - first < kSide ? whole - first : kSide; }
  half* InL1(int fractal) const { return reinterpret_cast<half*>(l1_.offset) + fractal * kSide * kSide; }

  /// `extent` rows of A or columns of B from `first` on, and `depth` values of k from `firstK` on.
  static void Fetch(half* to, half* matrix, bool runsAlongK, int first, int extent, int firstK, int depth, int pitch) {
    half* from = matrix + (runsAlongK ? first * pitch + firstK : firstK * pitch + first);
    const int rows = runsAlongK ? extent : depth;
    const int columns = runsAlongK ? depth : extent;
#if __NPU_ARCH__ == 2201
    copy_gm_to_cbuf_multi_nd2nz_b16(to, from, 0, 1, rows, columns, 0, pitch, kSide, 1, 0);
#else
    set_mte2_nz_para(uint64_t{kSide} << 32 | 1 << 16 | 1);
    copy_gm_to_cbuf_multi_nd2nz(to, from, 0, pitch * sizeof(half), 0, rows, columns, 0, false);
#endif
  }

  const TCubeTiling* tiling_;
  TBuf<TPosition::A1> l1_;
  struct {
    int m, n, ka, kb, kc;
  } org_;
  Input a_, b_;
  int m_, n_, k_, tiles_, row_, column_;
  uint8_t core_;
};

}  // namespace AscendC
