#include "harness/reference/claims.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace kfcheck {

void TensorClaims::write(CoreId core, int64_t first, int64_t count, int change) {
  std::vector<int32_t>& writers = writers_[ordinal(core)];
  writers.resize(static_cast<size_t>(elements_));
  std::for_each(writers.begin() + first, writers.begin() + first + count, [&](int32_t& claims) { claims += change; });
  written_[ordinal(core)] += change * count;
}

bool TensorClaims::isWrittenBy(CoreId core, int64_t first, int64_t count) const {
  const auto begin = writers_[ordinal(core)].begin();
  // Without an early exit it vectorises.
  return written_[ordinal(core)] != 0 && std::accumulate(begin + first, begin + first + count, 0, std::bit_or()) != 0;
}

bool TensorClaims::isBusy(int64_t first, int64_t count) const {
  return std::any_of(kVectorCores.begin(), kVectorCores.end(),
                     [&](CoreId core) { return isCopiedBy(core) || isWrittenBy(core, first, count); });
}

}  // namespace kfcheck
