// An intrinsic of a release that runs in a scenario. A macro of its name then hides any function of that name.
#pragma once

#include "harness/kernel/device/intrinsic.h"

#define KFCHECK_SCENARIO_INTRINSIC(name)                                                               \
  template <class... T>                                                                                \
  uint64_t kfcheck_decoded_##name(const T&... arguments) {                                             \
    return KFCHECK_EXECUTE(#name, kfcheck::device::kTypesOf<T...>, __builtin_addressof(arguments)...); \
  }
