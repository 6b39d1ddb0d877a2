// A call leaves out the arguments that have the manual's default values, so that the release's defaults are tested.
#pragma once

#include "harness/foreign/device/tables.h"

namespace AscendC::kfcheck_adapter {

inline bool hasDefaultOptions(const kfcheck::table::ClientCall& call) {
  using Method = kfcheck::table::ClientCall::Method;
  // A batch call has no default for enSequentialWrite.
  const bool isBatch = call.method == Method::IterateBatch || call.method == Method::IterateNBatch;
  return call.sync && call.atomic == 0 && (isBatch || !call.sequential) && !call.wait && !call.partialSum &&
         !call.fake && !call.pad && call.strideA == 0 && call.strideB == 0 && call.strideC == 0;
}

template <class Object, class Tensor>
void setTensorA(Object& object, const Tensor& tensor, const kfcheck::table::ClientCall& call) {
  call.transpose ? object.SetTensorA(tensor, true) : object.SetTensorA(tensor);
}

template <class Object, class Tensor>
void setTensorB(Object& object, const Tensor& tensor, const kfcheck::table::ClientCall& call) {
  call.transpose ? object.SetTensorB(tensor, true) : object.SetTensorB(tensor);
}

template <class Object>
void setOrgShape(Object& object, const kfcheck::table::ClientCall& call) {
  call.kc != 0 ? object.SetOrgShape(call.m, call.n, call.k, call.kb, call.kc)
               : object.SetOrgShape(call.m, call.n, call.k, call.kb);
}

template <class Object>
void setTail(Object& object, const kfcheck::table::ClientCall& call) {
  constexpr int32_t kKeep = -1;
  if (call.k != kKeep) {
    object.SetTail(call.m, call.n, call.k);
  } else if (call.n != kKeep) {
    object.SetTail(call.m, call.n);
  } else {
    call.m != kKeep ? object.SetTail(call.m) : object.SetTail();
  }
}

template <class Object>
void setHf32(Object& object, const kfcheck::table::ClientCall& call) {
  if (call.mode != 0) {
    object.SetHF32(call.enable, call.mode);
  } else {
    call.enable ? object.SetHF32(true) : object.SetHF32();
  }
}

}  // namespace AscendC::kfcheck_adapter
