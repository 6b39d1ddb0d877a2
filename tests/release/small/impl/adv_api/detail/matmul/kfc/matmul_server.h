#pragma once

#include "include/adv_api/matmul/matmul.h"

namespace AscendC {

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
class MatmulService {
 public:
  template <class Tiling>
  void InitKfc(TPipe* /*pipe*/, Tiling* tiling, KfcCommServer* endpoint, int32_t id, GM_ADDR /*workspace*/) {
    endpoint_ = endpoint;
    id_ = id;
    if ((A::ibShare || B::ibShare) && endpoint->subBlockID == 0) {
      Impl::Detail::GlobalCache().Init();
    }
    if (tiling != nullptr) {
      tiling_ = *static_cast<TCubeTiling*>(tiling);
      engine_.Init(&tiling_);
    }
  }

  bool IsSharedObj() { return !Config.enableInit; }
  uint16_t GetInstID() { return id_; }
  void SetSubBlockIdx(uint8_t core) { engine_.SetSubBlockIdx(core); }

  bool SkipMsg(KFC_Enum function, bool& frees, int& lastServed, int core) {
    if ((A::ibShare || B::ibShare) && function == KFC_Enum::MMFUN_ITERATE_ALL) {
      frees = lastServed != core;
      lastServed = core;
    }
    return !frees;
  }
  bool LockMsgQueue(KFC_Enum /*function*/, bool& /*frees*/, int& /*lastServed*/, int /*core*/) { return false; }

  /// Returns false to keep the cube core for this ring.
  bool Process(KfcMsg* message, KFC_Enum function) {
    Refresh(&message->body.quantAddr);
    const auto& body = message->body;
    switch (function) {
      case KFC_Enum::MMFUN_INIT:
        TakeTiling(message);
        break;
      case KFC_Enum::MMFUN_SET_ORG_SHAPE:
        engine_.SetOrgShape(message->orgShape.orgM, message->orgShape.orgN, message->orgShape.orgKa,
                            message->orgShape.orgKb, message->orgShape.orgKc);
        break;
      case KFC_Enum::MMFUN_SET_HF32:
        engine_.SetHF32(body.enHF32, body.hf32TransMode);
        break;
      case KFC_Enum::MMFUN_SET_USER_DEF_INFO:
        engine_.SetUserDefInfo(message->userDefInfo.tilingPtr);
        break;
      case KFC_Enum::MMFUN_ITERATE:
        ApplySettings(body);
        return !engine_.Iterate(body.enPartialSum);
      case KFC_Enum::MMFUN_GET_TENSOR_C:
        engine_.GetTensorC(View<C>(body.cAddr, tiling_.baseM * tiling_.baseN), body.enAtomic, body.enSequentialWrite);
        Finish(message);
        return false;
      case KFC_Enum::MMFUN_ITERATE_ALL:
        IterateAll(body);
        Finish(message);
        break;
      case KFC_Enum::MMFUN_ITERATE_BATCH_ALL:
        ApplySettings(body);
        engine_.SetBatchNum(body.batchA, body.batchB);
        engine_.IterateBatch(View<C>(body.cAddr, 0), body.enPartialSum, body.enAtomic, body.enSequentialWrite,
                             body.matrixStrideA, body.matrixStrideB, body.matrixStrideC);
        Finish(message);
        break;
      case KFC_Enum::MMFUN_END:
        engine_.End();
        break;
      default:
        break;
    }
    return true;
  }

 private:
  template <class Operand>
  static auto View(uint64_t address, uint64_t elements) {
    if constexpr (Operand::pos == TPosition::TSCM) {
      return LocalTensor<typename Operand::T>{
          {0, static_cast<uint32_t>(address), static_cast<uint8_t>(TPosition::TSCM)}};
    } else {
      GlobalTensor<typename Operand::T> tensor;
      tensor.SetGlobalBuffer(reinterpret_cast<typename Operand::T*>(address), elements);
      return tensor;
    }
  }

  void TakeTiling(KfcMsg* message) {
    const uint8_t* staged = message->tilingInfo.tilingAddr;
    for (uint32_t offset = 0; offset < sizeof tiling_ + 32; offset += 32) {
      Refresh(staged + offset);
    }
    tiling_ = *reinterpret_cast<const TCubeTiling*>(staged);
    engine_.Init(&tiling_);
    endpoint_->FreeUB(message->ubAddr);
  }

  void ApplySettings(const kfcheck::wire::MatmulBody& body) {
    if (!body.isFirstIter) {
      return;
    }
    if (body.setTensorA && A::format == CubeFormat::SCALAR) {
      engine_.SetTensorA(static_cast<uint32_t>(body.aAddr));
    } else if (body.setTensorA) {
      engine_.SetTensorA(View<A>(body.aAddr, body.sizeAmatrix), body.isTransA);
    }
    if (body.setTensorB) {
      engine_.SetTensorB(View<B>(body.bAddr, body.sizeBmatrix), body.isTransB);
    }
    if (body.setTensorBias) {
      engine_.SetBias(View<Bias>(body.biasAddr, tiling_.singleCoreN));
    } else if (body.setClearBias) {
      engine_.DisableBias();
    }
    if (body.setTail) {
      engine_.SetTail(body.singleM, body.singleN, body.singleK);
    }
    if (body.setQuant && body.quantMode == 1) {
      engine_.SetQuantScalar(body.quantScalar);
    } else if (body.setQuant) {
      GlobalTensor<uint64_t> words;
      words.SetGlobalBuffer(reinterpret_cast<uint64_t*>(body.quantAddr), body.quantSize);
      engine_.SetQuantVector(words);
    }
    engine_.SetSelfDefineData(body.dataPtr);
  }

  void IterateAll(const kfcheck::wire::MatmulBody& body) {
    if (body.iterateFakeMsg) {
      return;
    }
    ApplySettings(body);
    const uint64_t tileBytes = sizeof(typename C::T) * tiling_.baseM * tiling_.baseN;
    for (uint64_t tile = 0; engine_.Iterate(body.enPartialSum); ++tile) {
      const uint64_t address = body.cAddr + (body.enSequentialWrite ? tile * tileBytes : 0);
      engine_.GetTensorC(View<C>(address, tiling_.singleCoreM * tiling_.singleCoreN), body.enAtomic,
                         body.enSequentialWrite);
    }
    engine_.End();
  }

  void Finish(KfcMsg* message) {
    if (message->ubAddr >= 0) {
      endpoint_->FreeUB(message->ubAddr);
    }
    if (message->body.sync || message->body.waitIterateAll || message->body.waitIterateBatch) {
      NotifyEvent(PIPE_FIX, 2 * id_ + engine_.GetSubBlockIdx());
    }
  }

  MatmulImpl<A, B, C, Bias, Config> engine_;
  KfcCommServer* endpoint_;
  TCubeTiling tiling_;
  uint16_t id_;
};

}  // namespace AscendC
