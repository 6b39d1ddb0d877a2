// In place of the release's own engine, in its matmul.h.
#pragma once

#include "harness/foreign/device/hooks.h"

namespace AscendC {

template <class Element>
kfcheck::hook::View kfcheckView(const GlobalTensor<Element>& tensor) {
  const uint64_t elements = tensor.GetSize();
  return {reinterpret_cast<uint64_t>(tensor.GetPhyAddr()),
          __is_same(Element, int4b_t) ? elements / 2 : elements * sizeof(Element), 0, false, false};
}

/// On the device, a service gives a local tensor no length.
template <class Element>
kfcheck::hook::View kfcheckView(const LocalTensor<Element>& tensor) {
  return {tensor.address_.bufferAddr, 0, 0, true,
          GetPhyType(static_cast<TPosition>(tensor.address_.logicPos)) == Hardware::L1};
}

}  // namespace AscendC

#include "harness/foreign/device/engine_facade.h"
#include "harness/foreign/release/adapters/variants.h"

namespace AscendC {

// The release's policy macros need the configuration to have this name.
template <class A, class B, class C, class Bias, const auto& MM_CFG = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<nullptr, nullptr, nullptr>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public EngineFacade {
 public:
  MatmulImpl() { kfcheck::hook::instantiatedWith(kOperands, 4); }

  void Init(const TCubeTiling* tiling, TPipe* pipe = nullptr) {
    if (kfcheck_adapter::kIsStatic<decltype(MM_CFG)> && tiling == nullptr) {
      kfcheck::hook::initStatically();
    } else {
      EngineFacade::Init(tiling, pipe);
    }
  }

 private:
  static constexpr kfcheck::hook::OperandTraits kOperands[] = {kfcheckTraits<A>, kfcheckTraits<B>, kfcheckTraits<C>,
                                                               kfcheckTraits<Bias>};
};

#ifdef KFCHECK_SSBUF
template <class Offsets = MatrixL1Addr>
Offsets KfcGetMatrixL1Addr(EngineFacade& /*engine*/) {
  Offsets offsets{};
  offsets.l1aAddr = kfcheck::hook::l1InputOffset(0);
  offsets.l1bAddr = kfcheck::hook::l1InputOffset(1);
  offsets.l1biasAddr = kfcheck::hook::l1InputOffset(2);
  if constexpr (requires { offsets.l1aScaleAddr; }) {
    offsets.l1aScaleAddr = kfcheck::hook::l1InputOffset(3);
    offsets.l1bScaleAddr = kfcheck::hook::l1InputOffset(4);
  }
  return offsets;
}

#define KFCHECK_QUEUE_FLAG(input)                                              \
  inline void KfcSetIntra##input##Id(EngineFacade& /*engine*/, uint8_t flag) { \
    kfcheck::hook::setQueueFlag(kfcheck::hook::Input::input, flag);            \
  }
KFCHECK_QUEUE_FLAG(A)
KFCHECK_QUEUE_FLAG(B)
KFCHECK_QUEUE_FLAG(ScaleA)
KFCHECK_QUEUE_FLAG(ScaleB)
#undef KFCHECK_QUEUE_FLAG
#endif

}  // namespace AscendC
