// In place of the vendor's runtime. Streams do their work at once, so there is nothing to wait for.
#pragma once

#include <cstddef>
#include <cstdint>

#include "harness/kernel/device/host_hooks.h"

using aclError = int;
using aclrtStream = void*;
using aclrtContext = void*;
using aclrtEvent = void*;
using aclFloat16 = uint16_t;

constexpr aclError ACL_SUCCESS = 0;
constexpr aclError ACL_ERROR_NONE = 0;
constexpr aclError ACL_ERROR_INVALID_PARAM = 100000;
constexpr aclError ACL_ERROR_BAD_ALLOC = 200000;
constexpr uint32_t ACL_EVENT_SYNC = 1;

enum aclrtMemMallocPolicy { ACL_MEM_MALLOC_HUGE_FIRST, ACL_MEM_MALLOC_HUGE_ONLY, ACL_MEM_MALLOC_NORMAL_ONLY };
enum aclrtMemcpyKind {
  ACL_MEMCPY_HOST_TO_HOST,
  ACL_MEMCPY_HOST_TO_DEVICE,
  ACL_MEMCPY_DEVICE_TO_HOST,
  ACL_MEMCPY_DEVICE_TO_DEVICE,
  ACL_MEMCPY_DEFAULT,
};
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };

#define KFCHECK_CALLER kfcheck::hook::Caller caller = {__builtin_FILE(), __builtin_LINE()}

inline aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy /*policy*/, KFCHECK_CALLER) {
  *memory = bytes != 0 ? kfcheck::hook::allocateOnDevice(bytes, caller) : nullptr;
  return *memory != nullptr ? ACL_SUCCESS : (bytes != 0 ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INVALID_PARAM);
}

inline aclError aclrtMallocHost(void** memory, size_t bytes) {
  *memory = kfcheck::hook::allocateOnHost(bytes);
  return ACL_SUCCESS;
}

inline aclError aclrtFree(void* memory) {
  return kfcheck::hook::freeOnDevice(memory) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtFreeHost(void* memory) {
  return kfcheck::hook::freeOnHost(memory) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind /*kind*/,
                            KFCHECK_CALLER) {
  return bytes <= room && kfcheck::hook::copyMemory(to, from, bytes, caller) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind,
                                 aclrtStream /*stream*/, KFCHECK_CALLER) {
  return aclrtMemcpy(to, room, from, bytes, kind, caller);
}

inline aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes, KFCHECK_CALLER) {
  return bytes <= room && kfcheck::hook::fillMemory(to, value, bytes, caller) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, aclrtStream /*stream*/,
                                 KFCHECK_CALLER) {
  return aclrtMemset(to, room, value, bytes, caller);
}

#undef KFCHECK_CALLER

inline float aclFloat16ToFloat(aclFloat16 bits) { return __builtin_bit_cast(__fp16, bits); }
inline aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, static_cast<__fp16>(value)); }
inline const char* aclGetRecentErrMsg() { return nullptr; }

inline aclError aclrtGetDeviceCount(uint32_t* count) {
  *count = 1;
  return ACL_SUCCESS;
}

inline aclError aclrtGetDevice(int32_t* device) {
  *device = 0;
  return ACL_SUCCESS;
}

// A handle only has to differ from null.
#define KFCHECK_CREATES(name)                                 \
  template <class... Rest>                                    \
  aclError name(void** handle, const Rest&... /*settings*/) { \
    *handle = handle;                                         \
    return ACL_SUCCESS;                                       \
  }
KFCHECK_CREATES(aclrtCreateContext)
KFCHECK_CREATES(aclrtCreateStream)
KFCHECK_CREATES(aclrtCreateStreamWithConfig)
KFCHECK_CREATES(aclrtCreateEvent)
KFCHECK_CREATES(aclrtCreateEventExWithFlag)
#undef KFCHECK_CREATES

#define KFCHECK_SUCCEEDS(name) \
  inline aclError name(...) { return ACL_SUCCESS; }
KFCHECK_SUCCEEDS(aclInit)
KFCHECK_SUCCEEDS(aclFinalize)
KFCHECK_SUCCEEDS(aclrtSetDevice)
KFCHECK_SUCCEEDS(aclrtResetDevice)
KFCHECK_SUCCEEDS(aclrtSetCurrentContext)
KFCHECK_SUCCEEDS(aclrtDestroyContext)
KFCHECK_SUCCEEDS(aclrtDestroyStream)
KFCHECK_SUCCEEDS(aclrtDestroyEvent)
KFCHECK_SUCCEEDS(aclrtRecordEvent)
KFCHECK_SUCCEEDS(aclrtStreamWaitEvent)
KFCHECK_SUCCEEDS(aclrtSynchronizeEvent)
KFCHECK_SUCCEEDS(aclrtSynchronizeStream)
KFCHECK_SUCCEEDS(aclrtSynchronizeStreamWithTimeout)
KFCHECK_SUCCEEDS(aclrtSynchronizeDevice)
KFCHECK_SUCCEEDS(aclrtGetLastError)
#undef KFCHECK_SUCCEEDS
