// A kernel that registers stand-ins for its matmul objects. Included after the release's registration and dispatcher.
#pragma once

#include "harness/foreign/device/queue_adapter.h"
#include "harness/foreign/release/adapters/tensor_arguments.h"

namespace AscendC::kfcheck_adapter {

using Method = table::ObjectCall::Method;

template <class Tiling>
table::ObjectCall setUpCall(Method method, TPipe* pipe, Tiling* tiling, void* endpoint, int32_t instance,
                            uint8_t* workspace) {
  return {.method = method,
          .pipe = pipe,
          .tiling = tiling,
          .hasTilingArgument = !__is_same(Tiling, void),
          .endpoint = endpoint,
          .instance = instance,
          .workspace = workspace};
}

class ForwardingService {
 public:
  ForwardingService(uint32_t object, uint32_t service) : object_(object), service_(service) {}

  bool IsSharedObj() { return pass({.method = Method::IsShared}) != 0; }
  uint16_t GetInstID() { return static_cast<uint16_t>(pass({.method = Method::Instance})); }
  void SetSubBlockIdx(uint8_t subBlock) { pass({.method = Method::SetSubBlock, .subBlock = subBlock}); }
  template <class Tiling>
  void InitKfc(TPipe* pipe, Tiling* tiling, KfcCommServer* endpoint, int32_t instance, uint8_t* workspace) {
    pass(setUpCall(Method::SetUpService, pipe, tiling, endpoint, instance, workspace));
  }
  bool Process(KfcMsg* message, KFC_Enum function) {
    return pass({.method = Method::Process, .message = message, .function = static_cast<uint32_t>(function)}) != 0;
  }
  template <uint8_t Poll = 0>
  bool SkipMsg(KFC_Enum function, bool& freeMessage, int& lastServed, int subBlock) {
    return pass({.method = Method::Skip,
                 .function = static_cast<uint32_t>(function),
                 .freeMessage = &freeMessage,
                 .lastServed = &lastServed,
                 .subBlock = subBlock}) != 0;
  }
  template <uint8_t Poll = 0>
  bool LockMsgQueue(KFC_Enum function, bool& freeMessage, int& lastServed, int subBlock, KfcMsg* message = nullptr) {
    return pass({.method = Method::Lock,
                 .message = message,
                 .function = static_cast<uint32_t>(function),
                 .freeMessage = &freeMessage,
                 .lastServed = &lastServed,
                 .subBlock = subBlock}) != 0;
  }

 private:
  uint64_t pass(table::ObjectCall call) const {
    call.object = object_;
    call.service = service_;
    return kfcheck::hook::callObject(call);
  }

  uint32_t object_;
  uint32_t service_;
};

/// The registration tells an object from a tiling by its size, which is not that of a pointer.
struct ForwardingObject {
  static constexpr bool enableMixDualMaster = false;
  static constexpr bool enableABShare = false;

  explicit ForwardingObject(uint32_t number) : object(number), cubeObj{{{number, 0}, {number, 1}}} {}

  uint32_t object;
  struct {
    ForwardingService cubeObj[2];
  } cubeObj;
};

template <class Tiling>
void InitKfcClient(ForwardingObject& client, Tiling* tiling, TPipe* pipe, KfcCommClient* endpoint, int instance,
                   uint8_t* workspace) {
  table::ObjectCall call = setUpCall(Method::SetUpClient, pipe, tiling, endpoint, instance, workspace);
  call.object = client.object;
  kfcheck::hook::callObject(call);
}

// On the cube core the macro returns. On a vector core it declares the endpoint, whose destructor posts QUIT.
template <class... Registered>
void registerAndRun(TPipe* pipe, uint8_t* workspace, Registered&&... registered) {
  REGIST_CUBE_OBJ(pipe, workspace, registered...);
  kfcheck::hook::runCalls();
}

inline void runKernel(const table::KernelArguments& arguments) {
  uint8_t* const workspace = arguments.workspace;
#if __CCE_AICORE__ == 220
  // On this chip it is the generated entry point that clears the rings, before it calls the kernel.
  AscendC::clearWorkspace(workspace);
#endif
  TPipe pipe;
  ForwardingObject first(0), second(1), third(2), fourth(3);
  const auto tiling = [&](int object) { return static_cast<TCubeTiling*>(arguments.tilings[object]); };
  if (tiling(0) == nullptr) {
    registerAndRun(&pipe, workspace, first);
  } else if (arguments.objects == 1) {
    registerAndRun(&pipe, workspace, first, tiling(0));
  } else if (arguments.objects == 2) {
    registerAndRun(&pipe, workspace, first, tiling(0), second, tiling(1));
  } else if (arguments.objects == 3) {
    registerAndRun(&pipe, workspace, first, tiling(0), second, tiling(1), third, tiling(2));
  } else {
    registerAndRun(&pipe, workspace, first, tiling(0), second, tiling(1), third, tiling(2), fourth, tiling(3));
  }
}

#ifdef __DAV_VEC__

static_assert(
    requires(KfcCommClient & endpoint, int32_t mark) { endpoint.AllocUB(0U, mark); },
    "KfcCommClient has no AllocUB(size, mark), at which kfcheck watches the staging ring");

inline void post(const void* message) {
  KfcCommClient* endpoint = GetKfcClient();
  KfcMsg* slot = endpoint->AllocMessage();
  __builtin_memcpy(static_cast<void*>(endpoint->ubMsg), message, sizeof(KfcMsg));
  endpoint->PostMessage<false>(slot);
}

template <class Element, class Parameters>
void copyElements(const table::TensorArgument& to, const table::TensorArgument& from, const Parameters& parameters) {
  if (isGlobal(from)) {
    DataCopy(localTensor<Element>(to), globalTensor<Element>(from), parameters);
  } else if constexpr (__CCE_AICORE__ == 220 || __is_same(Parameters, DataCopyParams)) {
    DataCopy(localTensor<Element>(to), localTensor<Element>(from), parameters);
  } else {
    kfcheck::hook::notModelled("a conversion to NZ by the vector unit");
  }
}

inline void copyToTscm(const table::TensorArgument& to, const table::TensorArgument& from, uint32_t elementBytes,
                       const kfcheck::BlockCopy* blocks, const kfcheck::NdToNzCopy* conversion) {
  if (blocks != nullptr) {
    return copyElements<half>(
        to, from, DataCopyParams(blocks->blockCount, blocks->blockLen, blocks->srcStride, blocks->dstStride));
  }
  const Nd2NzParams parameters(conversion->ndNum, conversion->nValue, conversion->dValue, conversion->srcNdMatrixStride,
                               conversion->srcDValue, conversion->dstNzC0Stride, conversion->dstNzNStride,
                               conversion->dstNzMatrixStride);
  if (elementBytes == 1) {
    copyElements<int8_t>(to, from, parameters);
  } else if (elementBytes == 2) {
    copyElements<half>(to, from, parameters);
  } else {
    copyElements<float>(to, from, parameters);
  }
}

#endif

KFCHECK_EXPORT void kfcheck_describe(table::Kernel& kernel) {
  describeQueue(kernel.queue);
  kernel.run = runKernel;
#ifdef __DAV_VEC__
  kernel.post = post;
  kernel.copyToTscm = copyToTscm;
#endif
}

}  // namespace AscendC::kfcheck_adapter
