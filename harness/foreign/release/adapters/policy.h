// In place of matmul_policy.h, which assembles the release's own engine.
#pragma once

#include "harness/foreign/device/hooks.h"

namespace AscendC::Impl::Detail {

template <const auto& Config, class... Types>
struct MatmulPolicy {
  using UserDefDataType = uint64_t;
};

template <const auto& Config, class... Types>
struct MatmulWithScalePolicy : MatmulPolicy<Config, Types...> {};

struct GlobalCache {
  void Init() { kfcheck::hook::reserveSharedCache(nullptr); }
};

}  // namespace AscendC::Impl::Detail
