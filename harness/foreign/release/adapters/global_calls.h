// The calls that name no local tensor and need no message. They are all that a dual master kernel has, on either side.
#pragma once

#include "harness/foreign/release/adapters/default_arguments.h"
#include "harness/foreign/release/adapters/tensor_arguments.h"
#include "harness/foreign/release/adapters/variants.h"

namespace AscendC::kfcheck_adapter {

template <class A, class B, class C, class Bias>
struct GlobalCalls {
  using Method = table::ClientCall::Method;

  /// The client refuses a tensor in GM for such an operand by a static_assert.
  template <class Operand>
  static constexpr bool kMustBeLocal = kUsesSsbuf&& Operand::pos != TPosition::GM;

  template <class Object>
  static void set(Object& object, const table::ClientCall& call) {
    const table::TensorArgument& tensor = call.tensors[0];
    switch (call.method) {
      case Method::Init:
        return object.Init(static_cast<TCubeTiling*>(call.tiling));
      case Method::SetOrgShapeMnk:
        return object.SetOrgShape(call.m, call.n, call.k);
      case Method::SetOrgShape:
        return setOrgShape(object, call);
      case Method::SetSingleShape:
        return object.SetSingleShape(call.m, call.n, call.k);
      case Method::SetTail:
        return setTail(object, call);
      case Method::SetTensorA:
        if constexpr (!kMustBeLocal<A>) {
          setTensorA(object, globalTensor<typename A::T>(tensor), call);
        }
        return;
      case Method::SetTensorB:
        if constexpr (!kMustBeLocal<B>) {
          setTensorB(object, globalTensor<typename B::T>(tensor), call);
        }
        return;
      case Method::SetScalarA:
        return object.SetTensorA(scalarWithBits<typename A::T>(call.word));
      case Method::SetScalarB:
        return object.SetTensorB(scalarWithBits<typename B::T>(call.word));
      case Method::SetBias:
        return object.SetBias(globalTensor<typename Bias::T>(tensor));
      case Method::DisableBias:
        return object.DisableBias();
      case Method::SetQuantScalar:
        return object.SetQuantScalar(call.word);
      case Method::SetQuantVector:
        return object.SetQuantVector(globalTensor<uint64_t>(tensor));
      case Method::SetHf32:
        return setHf32(object, call);
      case Method::SetSelfDefineData:
        return object.SetSelfDefineData(call.word);
      case Method::SetUserDefInfo:
        return object.SetUserDefInfo(call.word);
      default:
        kfcheck::hook::notModelled("a call that an object of this type does not have");
    }
  }

  template <bool Sync, class Object>
  static void iterateAll(Object& object, const table::ClientCall& call) {
    object.template IterateAll<Sync>(globalTensor<typename C::T>(call.tensors[0]), call.atomic, call.sequential,
                                     call.wait, call.fake);
  }

  template <class Object>
  static bool callDualMaster(void* self, const table::ClientCall& call) {
    Object& object = *static_cast<Object*>(self);
    if (call.method == Method::IterateAll && hasDefaultOptions(call)) {
      object.IterateAll(globalTensor<typename C::T>(call.tensors[0]));
    } else if (call.method == Method::IterateAll) {
      call.sync ? iterateAll<true>(object, call) : iterateAll<false>(object, call);
    } else if (call.method == Method::WaitIterateAll) {
      object.WaitIterateAll();
    } else if (call.method == Method::End) {
      object.End();
    } else {
      set(object, call);
    }
    return false;
  }
};

/// With the SSBuffer, IterateAll does not compile for a dual master object that lacks either ibShare.
template <class A, class B>
constexpr bool kCanBeDualMaster = !kUsesSsbuf || (A::ibShare && B::ibShare);

}  // namespace AscendC::kfcheck_adapter
