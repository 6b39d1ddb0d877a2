#pragma once

namespace AscendC::Impl::Detail {

struct GlobalCache {
  void Init() {}
};

}  // namespace AscendC::Impl::Detail
