#pragma once

#include "../../../impl/adv_api/detail/matmul/utils/matmul_utils.h"

#define WITHOUT_EFFECT(name)                              \
  template <bool = true, bool = true, class... Arguments> \
  void name(Arguments... /*arguments*/) {}

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulClient {
 public:
  void Connect(TCubeTiling* /*tiling*/, KfcCommClient* endpoint, int /*id*/) { endpoint_ = endpoint; }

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
  WITHOUT_EFFECT(SetUserDefInfo) WITHOUT_EFFECT(SetWorkspace) WITHOUT_EFFECT(SetLocalWorkspace)
  WITHOUT_EFFECT(GetTensorC) WITHOUT_EFFECT(AsyncGetTensorC) WITHOUT_EFFECT(WaitGetTensorC)
  WITHOUT_EFFECT(WaitIterateAll) WITHOUT_EFFECT(IterateBatch) WITHOUT_EFFECT(IterateNBatch)
  WITHOUT_EFFECT(GetBatchTensorC) WITHOUT_EFFECT(WaitIterateBatch) WITHOUT_EFFECT(End)
      // clang-format on

      private : void Post(KFC_Enum function) {
    constexpr int kWords = 4;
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
};

}  // namespace AscendC
