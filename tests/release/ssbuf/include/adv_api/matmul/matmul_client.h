#pragma once

#include "../../../impl/adv_api/detail/matmul/utils/matmul_utils.h"

#define WITHOUT_EFFECT(name)                              \
  template <bool = true, bool = true, class... Arguments> \
  void name(Arguments... /*arguments*/) {}

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulClient {
 public:
  using ScaleT = uint8_t;

  void Connect(TCubeTiling* tiling, KfcCommClient* endpoint, int /*id*/) {
    endpoint_ = endpoint;
    tiling_ = tiling;
  }

  void Init(TCubeTiling* tiling) {
    __ssbuf__ TilingInfo* mailbox = GetTilingAddr(get_subblockid());
    while (mailbox->valid != 0) {
    }
    uint64_t words[sizeof *tiling / 8];
    __builtin_memcpy(words, tiling, sizeof words);
    for (uint32_t i = 0; i < sizeof *tiling / 8; ++i) {
      mailbox->words[i] = words[i];
    }
    mailbox->valid = 1;
    Post(KFC_Enum::MMFUN_INIT);
  }

  template <class Tensor>
  void SetTensorA(const Tensor& tensor, bool /*transposed*/ = false) {
    next_.aAddr = reinterpret_cast<uint64_t>(tensor.GetPhyAddr());
    if constexpr (requires { tensor.address_; }) {
      blocksOfA_ = tensor.address_.dataLen / 32;
    }
  }
  template <class Tensor>
  void SetTensorB(const Tensor& tensor, bool /*transposed*/ = false) {
    next_.bAddr = reinterpret_cast<uint64_t>(tensor.GetPhyAddr());
  }
  // The scales of A come from UB, with K outermost, and those of B from TSCM.
  template <class Tensor>
  void SetTensorScaleA(const Tensor& scales, bool /*transposed*/ = false) {
    scalesOfA_ = reinterpret_cast<uint8_t*>(scales.GetPhyAddr());
  }
  template <class Tensor>
  void SetTensorScaleB(const Tensor& scales, bool /*transposed*/ = true) {
    if constexpr (requires { scales.address_; }) {
      const uint64_t flag = reinterpret_cast<TBufType*>(scales.address_.bufferHandle)->enQueEvtID;
      next_.quantScalar = flag << 56 | scales.address_.bufferAddr;
    }
  }
  void SetLocalWorkspace(const LocalTensor<uint8_t>& room) { room_ = reinterpret_cast<uint8_t*>(room.GetPhyAddr()); }
  void SetTensorA(typename A::T /*scalar*/) {}
  void SetTensorB(typename B::T /*scalar*/) {}

  template <bool Sync = true, class Tensor, class... Unused>
  void IterateAll(const Tensor& c, Unused... /*options*/) {
    next_.cAddr = reinterpret_cast<uint64_t>(c.GetPhyAddr());
    Post(KFC_Enum::MMFUN_ITERATE_ALL);
    if (A::pos == TPosition::VECIN) {
      wait_intra_block(PIPE_MTE3, UB_L1_L1_L0AB);
      const uint64_t offset = GetMatmulL1AddrMsg(get_subblockid(), 0)->a;
      copy_ubuf_to_cbuf(reinterpret_cast<void*>(offset), reinterpret_cast<void*>(next_.aAddr), 0, 1, blocksOfA_, 0, 0);
      set_intra_block(PIPE_MTE3, INPUTS_IN_L1);
    }
    if constexpr (kHasScales<A>) {
      CopyScalesOfA();
    }
    if (C::pos == TPosition::VECIN) {
      set_intra_block(PIPE_V, UB_IS_FREE);
    }
    wait_intra_block(PIPE_S, WAIT_FIXP);
  }

  template <bool Sync = true>
  bool Iterate(bool /*partialSum*/ = false) {
    return false;
  }
  // clang-format off
  WITHOUT_EFFECT(SetOrgShape) WITHOUT_EFFECT(SetSingleShape) WITHOUT_EFFECT(SetTail)
  WITHOUT_EFFECT(SetBias) WITHOUT_EFFECT(DisableBias) WITHOUT_EFFECT(SetQuantScalar)
  WITHOUT_EFFECT(SetQuantVector) WITHOUT_EFFECT(SetHF32) WITHOUT_EFFECT(SetSelfDefineData)
  WITHOUT_EFFECT(SetUserDefInfo) WITHOUT_EFFECT(SetWorkspace)
  WITHOUT_EFFECT(GetTensorC) WITHOUT_EFFECT(AsyncGetTensorC) WITHOUT_EFFECT(WaitGetTensorC)
  WITHOUT_EFFECT(WaitIterateAll) WITHOUT_EFFECT(IterateBatch) WITHOUT_EFFECT(IterateNBatch)
  WITHOUT_EFFECT(GetBatchTensorC) WITHOUT_EFFECT(WaitIterateBatch) WITHOUT_EFFECT(End)
      // clang-format on

      private : void CopyScalesOfA() {
    const int bands = tiling_->singleCoreM / 16;
    const int pairs = tiling_->singleCoreK / 64;
    for (int band = 0; band < bands; ++band) {
      for (int pair = 0; pair < pairs; ++pair) {
        uint32_t bytes = 32;
        vector_u8 block;
        vlds(block, scalesOfA_ + (pair * bands + band) * 32, 0, NORM);
        vsts(block, room_ + (band * pairs + pair) * 32, 0, NORM_B8, plt_b8(bytes, POST_UPDATE));
      }
    }
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_intra_block(PIPE_MTE3, UB_L1_L1_L0AB);
    const uint64_t offset = GetMatmulL1AddrMsg(get_subblockid(), 0)->scaleA;
    copy_ubuf_to_cbuf(reinterpret_cast<void*>(offset), room_, 0, 1, bands * pairs, 0, 0);
    set_intra_block(PIPE_MTE3, INPUTS_IN_L1);
  }

  void Post(KFC_Enum function) {
    constexpr int kWords = 4 + (kHasScales<A> ? 3 : 0);
    uint64_t words[kWords];
    __builtin_memcpy(words, &next_, sizeof words);
    __ssbuf__ KfcMsg* slot = endpoint_->AllocMessage();
    for (int i = 0; i < kWords; ++i) {
      reinterpret_cast<__ssbuf__ uint64_t*>(&slot->body)[i] = words[i];
    }
    slot->head = KfcMsgMakeFlag(function, 0);
  }

  KfcCommClient* endpoint_;
  MatmulBody next_{.setTensorA = 1, .setTensorB = 1, .isFirstIter = 1, .sync = 1};
  uint16_t blocksOfA_ = 0;
  TCubeTiling* tiling_;
  uint8_t* scalesOfA_;
  uint8_t* room_;
};

}  // namespace AscendC
