#pragma once

#include <cstdint>

namespace kfcheck {

/// D = A x B for square matrices, by Eigen on one thread.
void eigenProduct(float* d, const float* a, const float* b, int64_t side);

}  // namespace kfcheck
