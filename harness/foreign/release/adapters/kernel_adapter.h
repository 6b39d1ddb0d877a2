// A kernel that registers stand-ins for its matmul objects. Included after the release's registration and dispatcher.
#pragma once

#ifdef KFCHECK_SSBUF
#include "harness/foreign/release/adapters/ssbuf_adapter.h"
#else
#include "harness/foreign/device/queue_adapter.h"
#endif
#include "harness/foreign/release/adapters/tensor_arguments.h"
#include "harness/foreign/release/adapters/variants.h"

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
  void InitKfc(TPipe* pipe, Tiling* tiling, ServerEndpoint* endpoint, int32_t instance, uint8_t* workspace) {
    pass(setUpCall(Method::SetUpService, pipe, tiling, endpoint, instance, workspace));
  }
  bool Process(SlotPointer message, KFC_Enum function) {
    return pass({.method = Method::Process, .message = (void*)message, .function = static_cast<uint32_t>(function)}) !=
           0;
  }
  template <uint8_t Poll = 0>
  bool SkipMsg(KFC_Enum function, bool& freeMessage, int& lastServed, int subBlock) {
    return pass({.method = Method::Skip,
                 .function = static_cast<uint32_t>(function),
                 .freeMessage = &freeMessage,
                 .lastServed = &lastServed,
                 .subBlock = subBlock,
                 .pollMode = Poll}) != 0;
  }
  template <uint8_t Poll = 0>
  bool LockMsgQueue(KFC_Enum function, bool& freeMessage, int& lastServed, int subBlock,
                    SlotPointer message = nullptr) {
    return pass({.method = Method::Lock,
                 .message = (void*)message,
                 .function = static_cast<uint32_t>(function),
                 .freeMessage = &freeMessage,
                 .lastServed = &lastServed,
                 .subBlock = subBlock,
                 .pollMode = Poll}) != 0;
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
template <bool SharesBothInputs, bool IsDualMaster>
struct ForwardingObject {
  static constexpr bool enableMixDualMaster = IsDualMaster;
  static constexpr bool enableABShare = SharesBothInputs;

  explicit ForwardingObject(uint32_t number) : object(number), cubeObj{{{number, 0}, {number, 1}}} {}

  uint32_t object;
  struct {
    ForwardingService cubeObj[2];
  } cubeObj;
};

template <bool SharesBothInputs, bool IsDualMaster, class Tiling>
void InitKfcClient(ForwardingObject<SharesBothInputs, IsDualMaster>& client, Tiling* tiling, TPipe* pipe,
                   KfcCommClient* endpoint, int instance, uint8_t* workspace) {
  table::ObjectCall call = setUpCall(Method::SetUpClient, pipe, tiling, endpoint, instance, workspace);
  call.object = client.object;
  kfcheck::hook::callObject(call);
}

// On the cube core the macro returns, unless the kernel is a dual master. On a vector core it declares the endpoint,
// whose destructor posts QUIT.
template <class... Registered>
void registerAndRun(TPipe* pipe, uint8_t* workspace, Registered&&... registered) {
  REGIST_CUBE_OBJ(pipe, workspace, registered...);
  kfcheck::hook::runCalls();
}

template <class Object>
void registerObjects(const table::KernelArguments& arguments) {
  uint8_t* const workspace = arguments.workspace;
  TPipe pipe;
  Object first(0), second(1), third(2), fourth(3);
  const auto tiling = [&](int object) { return static_cast<TCubeTiling*>(arguments.tilings[object]); };
  if (!arguments.hasTilingArguments) {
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

inline void runKernel(const table::KernelArguments& arguments) {
#if __CCE_AICORE__ == 220 && !defined(__ASCENDC_ENABLE_SUPER_KERNEL__)
  // On this chip it is the generated entry point that clears the rings, before it calls the kernel.
  if (!arguments.isDualMaster) {
    AscendC::clearWorkspace(arguments.workspace);
  }
#endif
  if (arguments.isDualMaster) {
    registerObjects<ForwardingObject<MIX_NUM == 2, true>>(arguments);
  } else if (arguments.sharesBothInputs) {
    registerObjects<ForwardingObject<true, false>>(arguments);
  } else {
    registerObjects<ForwardingObject<false, false>>(arguments);
  }
}

#ifdef __DAV_VEC__
#ifndef KFCHECK_SSBUF
static_assert(
    requires(KfcCommClient & endpoint, int32_t mark) { endpoint.AllocUB(0U, mark); },
    "KfcCommClient has no AllocUB(size, mark), at which kfcheck watches the staging ring");

inline void post(const void* message) {
  KfcCommClient* endpoint = GetKfcClient();
  KfcMsg* slot = endpoint->AllocMessage();
  __builtin_memcpy(static_cast<void*>(endpoint->ubMsg), message, sizeof(KfcMsg));
  endpoint->PostMessage<false>(slot);
}
#endif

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
#ifndef KFCHECK_SSBUF
  kernel.post = post;
#endif
  kernel.copyToTscm = copyToTscm;
#endif
}

}  // namespace AscendC::kfcheck_adapter
