// Kernels that use one object for far longer than other generated ones, for faults in what a service counts or keeps.
#pragma once

#include "properties/generate/search_space.h"

namespace kfcheck {

/// These pass 512 and 4096, and so every limit of a counter of up to 12 bits.
constexpr int64_t kRunsOfLongHistory = 530;
constexpr int64_t kRunsOfLongestHistory = 4200;

/// One for each way through a service. The longest comes first.
std::vector<Scenario> generateLongHistories(uint64_t seed, const SearchSpace& searchSpace);

}  // namespace kfcheck
