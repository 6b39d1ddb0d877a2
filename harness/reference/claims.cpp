#include "harness/reference/claims.h"

namespace kfcheck {

void TensorClaims::write(CoreId core, int64_t first, int64_t count, int change) {
  std::vector<int32_t>& writers = writers_[ordinal(core)];
  writers.resize(static_cast<size_t>(elements_));
  std::for_each(writers.begin() + first, writers.begin() + first + count, [&](int32_t& claims) { claims += change; });
  written_[ordinal(core)] += change * count;
}

bool TensorClaims::isWrittenBy(CoreId core, int64_t first, int64_t count) const {
  const auto begin = writers_[ordinal(core)].begin();
  return written_[ordinal(core)] != 0 &&
         std::any_of(begin + first, begin + first + count, [](int32_t claims) { return claims != 0; });
}

bool TensorClaims::isBusy(int64_t first, int64_t count) const {
  return std::any_of(kVectorCores.begin(), kVectorCores.end(),
                     [&](CoreId core) { return isCopiedBy(core) || isWrittenBy(core, first, count); });
}

}  // namespace kfcheck
