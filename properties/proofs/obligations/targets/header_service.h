// matmul_server.h, through the adapter that scenarios use too.
#pragma once

#if KFCHECK_RELEASE
#include "properties/proofs/obligations/targets/release_service.h"
#else
#include "harness/foreign/headers/shim/service_adapter.h"
#endif
#include "properties/proofs/obligations/targets/request.h"

namespace kfcheck::obligations {

template <ElementType Element>
auto vendorElement() {
  if constexpr (Element == ElementType::Half) {
    return half{};
  } else if constexpr (Element == ElementType::Bfloat16) {
    return bfloat16_t{};
  } else if constexpr (Element == ElementType::Float) {
    return float{};
  } else if constexpr (Element == ElementType::Int8) {
    return int8_t{};
  } else {
    static_assert(Element == ElementType::Int32);
    return int32_t{};
  }
}

constexpr AscendC::TPosition kVendorPositions[] = {AscendC::TPosition::GM, AscendC::TPosition::VECIN,
                                                   AscendC::TPosition::TSCM};

template <OperandType Type>
using VendorType =
    AscendC::MatmulType<kVendorPositions[ordinal(Type.position)], CubeFormat(Type.format),
                        decltype(vendorElement<Type.element>()), Type.isTrans, LayoutMode(Type.layout), Type.ibShare>;

template <MatmulConfig Config>
constexpr ::MatmulConfig kVendorConfig = [] {
  ::MatmulConfig config = CFG_NORM;
  config.enableInit = Config.enableInit;
  config.isNBatch = Config.isNBatch;
  config.baseMN = Config.baseMN;
  config.singleCoreMN = Config.singleCoreMN;
  config.iterateMode = Config.iterateMode;
  config.batchMode = ::BatchMode(Config.batchMode);
  return config;
}();

inline uint32_t codeOf(Function function) {
  using Id = queue::FunctionId;
  switch (function) {
    case Function::SetOrgShape:
      return static_cast<uint32_t>(Id::MMFUN_SET_ORG_SHAPE);
    case Function::SetUserDefInfo:
      return static_cast<uint32_t>(Id::MMFUN_SET_USER_DEF_INFO);
    case Function::Iterate:
      return static_cast<uint32_t>(Id::MMFUN_ITERATE);
    case Function::GetTensorC:
      return static_cast<uint32_t>(Id::MMFUN_GET_TENSOR_C);
    case Function::IterateBatch:
      return static_cast<uint32_t>(Id::MMFUN_ITERATE_BATCH_ALL);
    case Function::IterateNBatch:
      return static_cast<uint32_t>(Id::MMFUN_ITERATE_N_BATCH_ALL);
    default:
      return static_cast<uint32_t>(Id::MMFUN_ITERATE_ALL);
  }
}

inline void fillMessage(queue::Message& message, const RequestFields& request) {
  __builtin_memset(&message, 0, sizeof message);
  message.head = queue::packHead(codeOf(request.function), request.instance);
  message.ubAddr = -1;
  const bool batch = request.function == Function::IterateBatch || request.function == Function::IterateNBatch;
  auto& body = message.body;
  body.isFirstIter = body.setTensorA = body.setTensorB = body.setTensorBias = 1;
  body.aAddr = request.a;
  body.bAddr = request.b;
  body.biasAddr = request.bias;
  body.cAddr = request.c;
  body.sizeAmatrix = request.elementsA;
  body.sizeBmatrix = request.elementsB;
  body.isTransA = request.transposeA;
  body.isTransB = request.transposeB;
  body.enSequentialWrite = request.sequential;
  body.sync = request.sync;
  body.waitIterateAll = request.wait && !batch;
  body.waitIterateBatch = request.wait && batch;
  body.iterateFakeMsg = request.fake;
  body.setBatch = batch;
  body.batchA = request.batchA;
  body.batchB = request.batchB;
  body.batchLoop = request.loops;
}

/// A service that has just been registered gets the message, and then the next one if there is one.
template <Types Given>
void serveMessage(Tiling& tiling, const RequestFields& request, queue::Message& message,
                  const RequestFields* next = nullptr) {
  using namespace ::kfcheck_adapter;
  using Service = MatmulService<VendorType<Given.a>, VendorType<Given.b>, VendorType<Given.c>, VendorType<Given.bias>,
                                kVendorConfig<Given.config>>;
  constexpr uint64_t kSomeWorkspace = 0x10000;
  Service service;
  // A shared object stays bound to the first core's endpoint.
  Calls<Service>::setUp(&service, &tiling, Given.isShared() ? 0 : request.core, request.instance, kSomeWorkspace);
  Calls<Service>::process(&service, reinterpret_cast<uint64_t>(&message), codeOf(request.function), request.core);
  if (next != nullptr) {
    fillMessage(message, *next);
    Calls<Service>::process(&service, reinterpret_cast<uint64_t>(&message), codeOf(next->function), next->core);
  }
}

template <Types Given>
void serve(Tiling& tiling, const RequestFields& request) {
  alignas(kCacheLineBytes) queue::Message message;
  fillMessage(message, request);
  serveMessage<Given>(tiling, request, message);
}

}  // namespace kfcheck::obligations
