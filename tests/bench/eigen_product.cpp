#include "tests/bench/eigen_product.h"

#include <Eigen/Core>

namespace kfcheck {

void eigenProduct(float* d, const float* a, const float* b, int64_t side) {
  using Input = Eigen::Map<const Eigen::MatrixXf>;
  Eigen::Map<Eigen::MatrixXf>(d, side, side).noalias() = Input(a, side, side) * Input(b, side, side);
}

}  // namespace kfcheck
