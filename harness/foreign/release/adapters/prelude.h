// What the device compiler provides before the first line of a kernel.
#pragma once

#include "harness/foreign/device/assertion.h"
#include "harness/foreign/device/intrinsics.h"
#include "harness/foreign/device/keywords.h"
#include "harness/foreign/device/types.h"
#ifdef KFCHECK_RELEASE_ENGINE
#include "generated/engine_intrinsics.h"
#elif defined(KFCHECK_VECTOR_UNIT)
#include "generated/vector_intrinsics.h"
#endif
// Every other name that the release calls like a function. To execute one is "not modelled".
#include "generated/builtins.h"
// clang-format off
#if __has_include("kernel_basic_intf.h")
#include "kernel_basic_intf.h"
#else
#include "kernel_operator.h"
#endif
#include "kernel_tiling/kernel_tiling.h"
// clang-format on

// The basic API may have redefined this word, which the C++ library needs as it is.
#undef inline

static_assert(__builtin_offsetof(TCubeTiling, baseM) == __builtin_offsetof(kfcheck::Tiling, baseM) &&
                  __builtin_offsetof(TCubeTiling, dbL0A) == __builtin_offsetof(kfcheck::Tiling, dbL0A) &&
                  __builtin_offsetof(TCubeTiling, BatchNum) == __builtin_offsetof(kfcheck::Tiling, BatchNum),
              "the fields of TCubeTiling are not where kfcheck knows them to be");
