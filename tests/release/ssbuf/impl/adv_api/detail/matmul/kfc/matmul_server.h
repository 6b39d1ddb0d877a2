#pragma once

#include "include/adv_api/matmul/matmul.h"

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulService {
 public:
  template <class Tiling>
  void InitKfc(TPipe* /*pipe*/, Tiling* tiling, KfcCommServer<>* endpoint, int32_t /*id*/, GM_ADDR /*workspace*/) {
    core_ = endpoint->subBlockID;
    engine_.SetSubBlockIdx(core_);
    if (tiling != nullptr) {
      tiling_ = *static_cast<TCubeTiling*>(tiling);
      Init();
    }
  }

  bool IsSharedObj() { return false; }
  uint16_t GetInstID() { return 0; }
  void SetSubBlockIdx(uint8_t /*core*/) {}
  template <int PollMode, class... Arguments>
  bool SkipMsg(Arguments... /*arguments*/) {
    return false;
  }
  template <int PollMode, class... Arguments>
  bool LockMsgQueue(Arguments... /*arguments*/) {
    return false;
  }

  bool Process(__ssbuf__ KfcMsg* message, KFC_Enum function) {
    if (function == KFC_Enum::MMFUN_ITERATE_ALL) {
      IterateAll(message);
    } else if (function == KFC_Enum::MMFUN_INIT) {
      uint64_t words[sizeof tiling_ / 8];
      for (uint32_t i = 0; i < sizeof tiling_ / 8; ++i) {
        words[i] = GetTilingAddr(core_)->words[i];
      }
      GetTilingAddr(core_)->valid = 0;
      __builtin_memcpy(&tiling_, words, sizeof tiling_);
      Init();
    }
    return true;
  }

 private:
  template <class Operand>
  static auto View(uint64_t address, TPosition local) {
    if constexpr (Operand::pos == TPosition::GM) {
      GlobalTensor<typename Operand::T> tensor;
      tensor.SetGlobalBuffer(reinterpret_cast<typename Operand::T*>(address), 0);
      return tensor;
    } else {
      return LocalTensor<typename Operand::T>{{0, static_cast<uint32_t>(address), static_cast<uint8_t>(local)}};
    }
  }

  static LocalTensor<uint8_t> Scales(uint64_t address, TPosition position) {
    return {{0, static_cast<uint32_t>(address), static_cast<uint8_t>(position)}};
  }

  void Init() {
    engine_.Init(&tiling_);
    GetMatmulL1AddrMsg(core_, 0)->a = KfcGetMatrixL1Addr(engine_).l1aAddr;
    GetMatmulL1AddrMsg(core_, 0)->scaleA = KfcGetMatrixL1Addr(engine_).l1aScaleAddr;
  }

  void IterateAll(__ssbuf__ KfcMsg* message) {
    if (A::pos == TPosition::VECIN || kHasScales<A>) {
      set_intra_block(PIPE_MTE1, FlagOf(core_, UB_L1_L1_L0AB));
    }
    engine_.SetTensorA(View<A>(message->body.aAddr, TPosition::VECIN), false);
    engine_.SetTensorB(View<B>(message->body.bAddr, TPosition::VECIN), false);
    if constexpr (kHasScales<A>) {
      const uint64_t scalesOfB = message->body.quantScalar;
      KfcSetIntraScaleBId(engine_, scalesOfB >> 56);
      engine_.SetTensorScaleA(Scales(0, TPosition::VECIN), true);
      engine_.SetTensorScaleB(Scales(scalesOfB, TPosition::TSCM), true);
    }
    if (C::pos == TPosition::VECIN) {
      wait_intra_block(PIPE_FIX, FlagOf(core_, UB_IS_FREE));
    }
    while (engine_.Iterate(false)) {
      engine_.GetTensorC(View<C>(message->body.cAddr, TPosition::VECIN), 0, false);
    }
    engine_.End();
    set_intra_block(PIPE_FIX, FlagOf(core_, WAIT_FIXP));
  }

  MatmulImpl<A, B, C, Bias, Config> engine_;
  TCubeTiling tiling_;
  uint8_t core_;
};

}  // namespace AscendC
