// What the device compiler provides before the first line of a kernel's source.
#pragma once

// clang-format off
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "harness/foreign/device/enums.h"
#include "harness/foreign/device/keywords.h"
#include "harness/foreign/device/types.h"
#include "harness/kernel/device/host_hooks.h"
#include "harness/kernel/device/intrinsic.h"
#if __CCE_AICORE__ == 310
#include "harness/kernel/device/registers.h"
#endif
#include "generated/intrinsics.h"
// clang-format on

// The rewrite reads these annotations, in harness/foreign/rewrite/kernel_split.cpp.
#undef __global__
#define __global__ __attribute__((annotate("kernel")))
#define __cube__ __attribute__((annotate("task cube")))
#define __vector__ __attribute__((annotate("task vector")))
#define KFCHECK_MIX(cubes, vectors) __attribute__((annotate("task mix " #cubes " " #vectors)))
#define __mix__(cubes, vectors) KFCHECK_MIX(cubes, vectors)
#define __kfc_workspace__ __attribute__((annotate("workspace")))
#define KFCHECK_TASK_TYPE(type) __attribute__((annotate("task " #type))) char kfcheckTaskType
#define __PLUGIN__KERNEL_TASK_TYPE_DEFAULT_DEFINED__
#define KERNEL_TASK_TYPE_DEFAULT(type) KFCHECK_TASK_TYPE(type)
#define __schedmode__(mode)

/// A device build drops the condition. Here a failure ends the launch, since what follows one is often an endless loop.
#define ASSERT(...) \
  (__builtin_is_constant_evaluated() || (__VA_ARGS__) ? (void)0 : (void)kfcheck_assertion_failed(+#__VA_ARGS__))

// Names for the small numbers that the cube's intrinsics take.
enum unit_flag_t { UFMode0, UFMode2 = 2, UFMode3 };
enum bm_t { BM_DISABLE, BM_ENABLE };
enum csize_t { CSIZE0, CSIZE1 };
enum Relu_t { NoRELU, NormalRELU, LeakyRELU, PRELU };

// The compiler has these as variables. Kernels give the same names to variables of their own, so they are no macros.
inline constexpr struct {
  operator int64_t() const { return static_cast<int64_t>(get_block_idx()); }
} block_idx;
inline constexpr struct {
  operator int64_t() const { return static_cast<int64_t>(get_block_num()); }
} block_num;

/// Gives a constant its value from a tiling's bytes.
template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
  struct {
    uint8_t bytes[sizeof(T)];
  } copy{};
  for (size_t i = 0; i < sizeof(T); ++i) {
    copy.bytes[i] = bytes[i];
  }
  return __builtin_bit_cast(T, copy);
}

namespace kfcheck::device {
inline uint8_t* systemWorkspace = nullptr;
}

inline uint8_t* __get_kfc_workspace_addr() { return kfcheck::device::systemWorkspace; }
inline void __set_kfc_workspace_addr(uint8_t* workspace) { kfcheck::device::systemWorkspace = workspace; }
