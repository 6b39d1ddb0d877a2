// A release's Matmul on the cube core, as its dispatcher calls it. Included after matmul_intf.h.
#pragma once

#include "harness/foreign/device/tables.h"

namespace AscendC::kfcheck_adapter {

namespace table = kfcheck::table;

template <class Service>
void setUp(Service& service, const table::ObjectCall& call) {
  auto* pipe = static_cast<TPipe*>(call.pipe);
  auto* endpoint = static_cast<KfcCommServer*>(call.endpoint);
  if (call.hasTilingArgument) {
    service.InitKfc(pipe, static_cast<TCubeTiling*>(call.tiling), endpoint, call.instance, call.workspace);
  } else {
    service.InitKfc(pipe, call.tiling, endpoint, call.instance, call.workspace);
  }
}

template <class Service>
bool locks(Service& service, const table::ObjectCall& call) {
  const auto function = static_cast<KFC_Enum>(call.function);
  auto* message = static_cast<KfcMsg*>(call.message);
  if constexpr (requires {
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
      return service.SkipMsg(function, *call.freeMessage, *call.lastServed, call.subBlock);
    case Method::Process:
      return service.Process(static_cast<KfcMsg*>(call.message), function);
    case Method::Lock:
      return locks(service, call);
    case Method::SetUpClient:
      break;
  }
  return 0;
}

template <class A, class B, class C, class Bias, const MatmulConfig& Config>
table::Object describe() {
  using Object = Matmul<A, B, C, Bias, Config>;
  using Services = decltype(Object().cubeObj.cubeObj);
  return {.bytes = sizeof(Object),
          .services = std::extent_v<Services>,
          .construct = [](void* self) { new (table::Place{}, self) Object; },
          .perform = perform<Object>};
}

}  // namespace AscendC::kfcheck_adapter
