// A release's Matmul on a vector core, as a kernel calls it. Included after matmul_intf.h.
#pragma once

#include "harness/foreign/release/adapters/global_calls.h"
#include "harness/foreign/release/adapters/matmul_type.h"

namespace AscendC::kfcheck_adapter {

template <class A, class B, class C, class Bias, const auto& Config>
class ClientCalls {
 public:
  using Client = typename MatmulFor<A, B, C, Bias, Config>::Type;
  using Method = table::ClientCall::Method;

  static constexpr uint64_t methods() {
    const auto bit = [](Method method) { return uint64_t{1} << static_cast<int>(method); };
    uint64_t missing = kCopiesInputs ? 0 : bit(Method::SetTensorAWithCopy) | bit(Method::SetTensorBWithCopy);
    missing |= kFetchesTiles
                   ? 0
                   : bit(Method::GetTensorC) | bit(Method::GetTensorCAndCopy) | bit(Method::GetTensorCInWorkspace);
    missing |= kLoopsBatches ? 0 : bit(Method::IterateNBatch);
    missing |= Scaled<A> ? 0 : bit(Method::SetTensorScaleA) | bit(Method::SetTensorScaleB);
    return ~missing;
  }

  static uint64_t setUp(void* self, const table::ObjectCall& call) {
    Client& client = *static_cast<Client*>(self);
    auto* pipe = static_cast<TPipe*>(call.pipe);
    auto* endpoint = static_cast<KfcCommClient*>(call.endpoint);
    if (call.hasTilingArgument) {
      InitKfcClient(client, static_cast<TCubeTiling*>(call.tiling), pipe, endpoint, call.instance, call.workspace);
    } else {
      InitKfcClient(client, call.tiling, pipe, endpoint, call.instance, call.workspace);
    }
    return 0;
  }

  static bool call(void* self, const table::ClientCall& call) {
    Client& client = *static_cast<Client*>(self);
    if (call.method < Method::Iterate) {
      set(client, call);
      return false;
    }
    if (!call.sync) {
      return request<false>(client, call);
    }
    return hasDefaultOptions(call) ? requestWithDefaults(client, call) : request<true>(client, call);
  }

 private:
  using InputA = typename A::T;
  using InputB = typename B::T;
  using Output = typename C::T;
  using Global = GlobalCalls<A, B, C, Bias>;

  // The client refuses some calls by a static_assert in their bodies, which cannot be asked about.
  static constexpr bool kFetchesTiles = switchesOf(Config).enableGetTensorC;
  static constexpr bool kLoopsBatches = A::layout != LayoutMode::NONE && B::layout != LayoutMode::NONE &&
                                        A::layout != LayoutMode::NORMAL && B::layout != LayoutMode::NORMAL &&
                                        C::layout != LayoutMode::NORMAL;
  static constexpr bool kCopiesInputs =
      requires(Client & client, GlobalTensor<InputA> global, LocalTensor<InputA> local) {
    client.SetTensorAWithCopy(global, local, false);
  };

  static void set(Client& client, const table::ClientCall& call) {
    const table::TensorArgument& tensor = call.tensors[0];
    switch (call.method) {
      case Method::SetTensorA:
        return isGlobal(tensor) ? Global::set(client, call) : setTensorA(client, localTensor<InputA>(tensor), call);
      case Method::SetTensorB:
        return isGlobal(tensor) ? Global::set(client, call) : setTensorB(client, localTensor<InputB>(tensor), call);
      case Method::SetBias:
        return isGlobal(tensor) ? Global::set(client, call) : client.SetBias(localTensor<typename Bias::T>(tensor));
      case Method::SetQuantVector:
        return isGlobal(tensor) ? Global::set(client, call) : setQuantVector(client, tensor);
      case Method::SetWorkspace:
        return client.SetWorkspace(reinterpret_cast<const uint8_t*>(tensor.address), static_cast<int>(tensor.bytes));
      case Method::SetLocalWorkspace:
        return client.SetLocalWorkspace(localTensor<uint8_t>(tensor));
      case Method::SetTensorAWithCopy:
      case Method::SetTensorBWithCopy:
        return setWithCopy(client, call);
      case Method::SetTensorScaleA:
      case Method::SetTensorScaleB:
        return setScale(client, call);
      default:
        return Global::set(client, call);
    }
  }

  static void setQuantVector(Client& client, const table::TensorArgument& tensor) {
    if constexpr (requires { client.SetQuantVector(localTensor<uint64_t>(tensor)); }) {
      client.SetQuantVector(localTensor<uint64_t>(tensor));
    } else {
      kfcheck::hook::notModelled("SetQuantVector with a local tensor on a release that lacks it");
    }
  }

  static void setScale(Client& client, const table::ClientCall& call) {
    if constexpr (Scaled<A>) {
      const auto set = [&](const auto& scales) {
        if (call.method == Method::SetTensorScaleA) {
          call.transpose ? client.SetTensorScaleA(scales, true) : client.SetTensorScaleA(scales);
        } else {
          call.transpose ? client.SetTensorScaleB(scales) : client.SetTensorScaleB(scales, false);
        }
      };
      using Scale = typename Client::ScaleT;
      const table::TensorArgument& tensor = call.tensors[0];
      isGlobal(tensor) ? set(globalTensor<Scale>(tensor)) : set(localTensor<Scale>(tensor));
    }
  }

  static void setWithCopy(Client& client, const table::ClientCall& call) {
    if constexpr (kCopiesInputs) {
      if (call.method == Method::SetTensorAWithCopy) {
        client.SetTensorAWithCopy(globalTensor<InputA>(call.tensors[0]), localTensor<InputA>(call.tensors[1]),
                                  call.transpose);
      } else {
        client.SetTensorBWithCopy(globalTensor<InputB>(call.tensors[0]), localTensor<InputB>(call.tensors[1]),
                                  call.transpose);
      }
    }
  }

  static bool requestWithDefaults(Client& client, const table::ClientCall& call) {
    const table::TensorArgument& tensor = call.tensors[0];
    if (call.method == Method::Iterate) {
      return client.Iterate();
    }
    const auto makeCall = [&](const auto& c) {
      if (call.method == Method::IterateAll) {
        client.IterateAll(c);
      } else if (call.method == Method::IterateBatch) {
        client.IterateBatch(c, call.batchA, call.batchB, call.sequential);
      } else if constexpr (kFetchesTiles) {
        client.GetTensorC(c);
      }
    };
    if (call.method == Method::IterateAll || call.method == Method::IterateBatch || call.method == Method::GetTensorC) {
      isGlobal(tensor) ? makeCall(globalTensor<Output>(tensor)) : makeCall(localTensor<Output>(tensor));
      return false;
    }
    if constexpr (kLoopsBatches) {
      if (call.method == Method::IterateNBatch) {
        client.IterateNBatch(call.loops, call.batchA, call.batchB, call.sequential);
        return false;
      }
    }
    return request<true>(client, call);
  }

  template <bool Sync>
  static bool request(Client& client, const table::ClientCall& call) {
    const table::TensorArgument& tensor = call.tensors[0];
    switch (call.method) {
      case Method::Iterate:
        return client.template Iterate<Sync>(call.partialSum);
      case Method::IterateAll:
        if (isGlobal(tensor)) {
          Global::template iterateAll<Sync>(client, call);
        } else if constexpr (kUsesSsbuf) {
          client.template IterateAll<Sync>(localTensor<Output>(tensor), call.atomic, call.sequential, call.wait);
        } else {
          client.template IterateAll<Sync>(localTensor<Output>(tensor), call.atomic);
        }
        break;
      case Method::WaitIterateAll:
        client.WaitIterateAll();
        break;
      case Method::GetTensorC:
      case Method::GetTensorCAndCopy:
      case Method::GetTensorCInWorkspace:
        fetchTile<Sync>(client, call);
        break;
      case Method::AsyncGetTensorC:
        client.AsyncGetTensorC(localTensor<Output>(tensor));
        break;
      case Method::WaitGetTensorC:
        client.WaitGetTensorC();
        break;
      case Method::End:
        client.End();
        break;
      case Method::WaitIterateBatch:
        client.WaitIterateBatch();
        break;
      case Method::GetBatchTensorC:
        client.template GetBatchTensorC<Sync>(localTensor<Output>(tensor), call.batchA, call.batchB, call.sequential);
        break;
      case Method::GetBatchTensorCInWorkspace:
        client.template GetBatchTensorC<Sync>(call.batchA, call.batchB, call.sequential);
        break;
      default:
        call.wait ? runBatch<Sync, true>(client, call) : runBatch<Sync, false>(client, call);
    }
    return false;
  }

  template <bool Sync>
  static void fetchTile(Client& client, const table::ClientCall& call) {
    if constexpr (kFetchesTiles) {
      const table::TensorArgument& tensor = call.tensors[0];
      if (call.method == Method::GetTensorCInWorkspace) {
        client.template GetTensorC<Sync>(call.atomic, call.sequential);
      } else if (call.method == Method::GetTensorCAndCopy) {
        client.template GetTensorC<Sync>(globalTensor<Output>(tensor), localTensor<Output>(call.tensors[1]),
                                         call.atomic, call.sequential);
      } else if (isGlobal(tensor)) {
        client.template GetTensorC<Sync>(globalTensor<Output>(tensor), call.atomic, call.sequential);
      } else if (call.pad) {
        client.template GetTensorC<Sync, true>(localTensor<Output>(tensor), call.atomic, call.sequential, call.height,
                                               call.width, call.sourceGap, call.destinationGap);
      } else {
        client.template GetTensorC<Sync>(localTensor<Output>(tensor), call.atomic, call.sequential);
      }
    }
  }

  template <bool Sync, bool Wait>
  static void runBatch(Client& client, const table::ClientCall& call) {
    const table::TensorArgument& tensor = call.tensors[0];
    if (call.method == Method::IterateNBatch) {
      if constexpr (kLoopsBatches) {
        client.template IterateNBatch<Sync, Wait>(call.loops, call.batchA, call.batchB, call.sequential, call.strideA,
                                                  call.strideB, call.strideC, call.partialSum, call.atomic);
      }
    } else if (isGlobal(tensor)) {
      client.template IterateBatch<Sync, Wait>(globalTensor<Output>(tensor), call.batchA, call.batchB, call.sequential,
                                               call.strideA, call.strideB, call.strideC, call.partialSum, call.atomic);
    } else {
      client.template IterateBatch<Sync>(localTensor<Output>(tensor), call.batchA, call.batchB, call.sequential,
                                         call.strideA, call.strideB, call.strideC, call.partialSum, call.atomic);
    }
  }
};

template <class A, class B, class C, class Bias, const auto& Config>
table::Object describe() {
  using Calls = ClientCalls<A, B, C, Bias, Config>;
  using Client = typename Calls::Client;
  table::Object object{.bytes = sizeof(Client),
                       .construct = [](void* self) { new (table::Place{}, self) Client; },
                       .perform = Calls::setUp,
                       .methods = Calls::methods()};
  if constexpr (!isDualMaster(Config)) {
    object.call = Calls::call;
  } else if constexpr (kCanBeDualMaster<A, B>) {
    object.call = GlobalCalls<A, B, C, Bias>::template callDualMaster<Client>;
  }
  return object;
}

}  // namespace AscendC::kfcheck_adapter
