#pragma once

namespace AscendC::Impl::Detail {

template <const auto& Config, class... Types>
struct MatmulPolicy {};

struct GlobalCache {
  void Init() {}
};

}  // namespace AscendC::Impl::Detail
