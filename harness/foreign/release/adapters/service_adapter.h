// A release's Matmul on the cube core, as its dispatcher calls it. Included after matmul_intf.h.
#pragma once

#include "harness/foreign/release/adapters/global_calls.h"
#include "harness/foreign/release/adapters/matmul_type.h"
#ifdef KFCHECK_RELEASE_ENGINE
#include "harness/foreign/release/adapters/engine_room.h"
#endif

namespace AscendC::kfcheck_adapter {

template <class Service>
void setUp(Service& service, const table::ObjectCall& call) {
  auto* pipe = static_cast<TPipe*>(call.pipe);
  auto* endpoint = static_cast<ServerEndpoint*>(call.endpoint);
#ifdef KFCHECK_RELEASE_ENGINE
  skipTscm(*pipe);
#endif
  if (call.hasTilingArgument) {
    service.InitKfc(pipe, static_cast<TCubeTiling*>(call.tiling), endpoint, call.instance, call.workspace);
  } else {
    service.InitKfc(pipe, call.tiling, endpoint, call.instance, call.workspace);
  }
}

template <uint8_t Poll, class Service>
bool skips(Service& service, const table::ObjectCall& call) {
  const auto function = static_cast<KFC_Enum>(call.function);
  if constexpr (kUsesSsbuf) {
    return service.template SkipMsg<Poll>(function, *call.freeMessage, *call.lastServed, call.subBlock);
  } else {
    return service.SkipMsg(function, *call.freeMessage, *call.lastServed, call.subBlock);
  }
}

template <uint8_t Poll, class Service>
bool locks(Service& service, const table::ObjectCall& call) {
  const auto function = static_cast<KFC_Enum>(call.function);
  // Only a C cast changes the address space.
  auto* message = (SlotPointer)call.message;
  if constexpr (kUsesSsbuf) {
    return service.template LockMsgQueue<Poll>(function, *call.freeMessage, *call.lastServed, call.subBlock, message);
  } else if constexpr (requires {
                         service.LockMsgQueue(function, *call.freeMessage, *call.lastServed, call.subBlock, message);
                       }) {
    return service.LockMsgQueue(function, *call.freeMessage, *call.lastServed, call.subBlock, message);
  } else {
    return service.LockMsgQueue(function, *call.freeMessage, *call.lastServed, call.subBlock);
  }
}

template <class Object>
uint64_t perform(void* self, const table::ObjectCall& call) {
  using Method = table::ObjectCall::Method;
  auto& service = static_cast<Object*>(self)->cubeObj.cubeObj[call.service];
  const auto function = static_cast<KFC_Enum>(call.function);
  switch (call.method) {
    case Method::SetUpService:
      setUp(service, call);
      break;
    case Method::IsShared:
      return service.IsSharedObj();
    case Method::Instance:
      return service.GetInstID();
    case Method::SetSubBlock:
      service.SetSubBlockIdx(static_cast<uint8_t>(call.subBlock));
      break;
    case Method::Skip:
      return call.pollMode == 1 ? skips<1>(service, call) : skips<0>(service, call);
    case Method::Process:
      return service.Process((SlotPointer)call.message, function);
    case Method::Lock:
      return call.pollMode == 1 ? locks<1>(service, call) : locks<0>(service, call);
    case Method::SetUpClient:
      break;
  }
  return 0;
}

template <class A, class B, class C, class Bias, const auto& Config>
table::Object describe() {
  using Object = typename MatmulFor<A, B, C, Bias, Config>::Type;
  using Services = decltype(Object().cubeObj.cubeObj);
  table::Object object{.bytes = sizeof(Object),
                       .services = std::extent_v<Services>,
                       .construct = [](void* self) { new (table::Place{}, self) Object; },
                       .perform = perform<Object>};
  if constexpr (isDualMaster(Config)) {
    object.call = GlobalCalls<A, B, C, Bias>::template callDualMaster<Object>;
  }
  return object;
}

}  // namespace AscendC::kfcheck_adapter
