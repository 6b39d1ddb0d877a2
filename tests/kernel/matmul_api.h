// As much of a Matmul API as the recording header needs, for floats in global memory, computed by scalar code.
#pragma once

#include <string_view>

namespace kfcheck::kernel {

constexpr std::string_view kSmallMatmulApi = R"(
struct MatmulConfig { bool doNorm = true; bool enableRelu = false; };
constexpr MatmulConfig CFG_NORM;
struct TCubeTiling {
  int usedCoreNum = 1, M = 32, N = 16, Ka = 8, Kb = 8, singleCoreM = 32, singleCoreN = 16, singleCoreK = 8;
  int baseM = 16, baseN = 16, baseK = 8, depthA1 = 1, depthB1 = 1, stepM = 1, stepN = 1, isBias = 0, unused[10] = {};
  int stepKa = 1, stepKb = 1, rest[22] = {};
};
// Like a release, it has no lines that a finding could be at.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
namespace AscendC {
constexpr int MIX_NUM = 2;
inline void clearWorkspace(uint8_t*) {}
enum class TPosition { GM };
enum class Hardware { GM, UB, L1 };
constexpr Hardware GetPhyType(TPosition) { return Hardware::GM; }
constexpr MatmulConfig ToMatmulConfig(MatmulConfig config) { return config; }
template <class T> struct LocalTensor;
template <class T> struct GlobalTensor {
  T* data;
  T* GetPhyAddr() const { return data; }
};
struct Floats {
  using T = float;
  static constexpr TPosition pos = TPosition::GM;
  static constexpr int format = 0, layout = 0;
  static constexpr bool isTrans = false, ibShare = false;
};
template <auto...> struct MatmulCallBackFunc;
namespace Impl::Detail { template <const auto&, class...> struct MatmulPolicy; }
#define MATMUL_POLICY_DEFAULT_OF(name) template <const auto&, class...> class MATMUL_POLICY = Impl::Detail::name

template <class A, class B, class C, class Bias, const auto& Config, class Callback, template <const auto&, class...> class>
struct MatmulImpl {
  TCubeTiling tiling;
  float *a, *b, sums[512];
  int tile = 0;
  /// Added to one element of each result.
  float error = 0;

  void Init(const TCubeTiling* given) { tiling = *given; }
  void SetTensorA(GlobalTensor<float> tensor) { a = tensor.data, tile = 0; }
  void SetTensorB(GlobalTensor<float> tensor) { b = tensor.data; }
  void multiply(int first, int end, bool adds) {
    float left[256], right[128];
    __builtin_memcpy(left, a, 32 * end);
    __builtin_memcpy(right, b, sizeof right);
    for (int i = first * 16; i < end * 16; ++i) {
      sums[i] = adds ? sums[i] : 0;
      for (int k = 0; k < 8; ++k) sums[i] += left[i / 16 * 8 + k] * right[k * 16 + i % 16];
    }
  }
  void store(float* c, int first, int end) {
    for (int i = first * 16; i < end * 16; ++i) c[i] = sums[i] + (i == first * 16 + 19 ? error : 0);
    dcci(c, ENTIRE_DATA_CACHE);
  }
  bool Iterate(bool adds = false) {
    if (tile * 16 == tiling.M) return false;
    multiply(tile * 16, tile * 16 + 16, adds);
    return ++tile;
  }
  void GetTensorC(GlobalTensor<float> c) { store(c.data, tile * 16 - 16, tile * 16); }
  template <bool sync = true>
  void IterateAll(GlobalTensor<float> c, int = 0, bool = false, bool = false) {
    multiply(0, tiling.M, false);
    store(c.data, 0, tiling.M);
  }
  void WaitIterateAll() {}
  void End() {}
};
template <class A, class B, class C, class Bias, const auto& Config, class Callback, template <const auto&, class...> class P>
using ReleaseMatmul = MatmulImpl<A, B, C, Bias, Config, Callback, P>;
}
#pragma clang attribute pop
#define REGIST_CUBE_OBJ(pipe, workspace, object, given) object.tiling = *given
#define REGIST_MATMUL_OBJ REGIST_CUBE_OBJ
#include "harness/kernel/device/recorded_matmul.h"
)";

}  // namespace kfcheck::kernel
