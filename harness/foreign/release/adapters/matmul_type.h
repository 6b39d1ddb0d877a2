// A release's Matmul for the types of an object. Included after matmul_intf.h.
#pragma once

namespace AscendC::kfcheck_adapter {

/// The source of an input in TSCM that a vector core fills. A release's own engine would wait for the flags of its
/// queue, which no scenario raises.
#ifdef KFCHECK_RELEASE_ENGINE
constexpr TPosition kFilledFromUb = TPosition::GM;
#else
constexpr TPosition kFilledFromUb = TPosition::VECIN;
#endif

template <class Operand>
concept Scaled = requires {
  Operand::scalePosition;
};

template <class A, class B, class C, class Bias, const auto& Config>
struct MatmulFor {
  using Type = Matmul<A, B, C, Bias, Config>;
};

// Not every release has this policy.
#ifdef KFCHECK_SCALES
template <Scaled A, class B, class C, class Bias, const auto& Config>
struct MatmulFor<A, B, C, Bias, Config> {
  using Type =
      Matmul<A, B, C, Bias, Config, MatmulCallBackFunc<nullptr, nullptr, nullptr>, Impl::Detail::MatmulWithScalePolicy>;
};
#endif

}  // namespace AscendC::kfcheck_adapter
