// An intrinsic of a release's engine that runs in a scenario. It takes the place of any function of its name.
#pragma once

#include "harness/kernel/device/argument_types.h"

#pragma GCC visibility push(default)
namespace kfcheck::hook {

/// As execute(), on the cube core of the scenario that is running.
uint64_t executeForEngine(const char* name, const kernel::ArgumentType* types, ...);

}  // namespace kfcheck::hook
#pragma GCC visibility pop

#define KFCHECK_ENGINE_INTRINSIC(name)                                                                                 \
  template <class... T>                                                                                                \
  uint64_t kfcheck_engine_##name(const T&... arguments) {                                                              \
    return kfcheck::hook::executeForEngine(#name, kfcheck::device::kTypesOf<T...>, __builtin_addressof(arguments)...); \
  }
