// The reference's large products. They share nothing with the engine's Mmad.
#pragma once

#include "harness/reference/matrix_view.h"

namespace kfcheck {

/// D += A x B, in the order of k with one rounding for each product, on every instruction set. D overlaps neither
/// input, and has consecutive rows or columns. For float and double.
template <class Real>
void addProduct(MatrixView<Real> d, MatrixView<const Real> a, MatrixView<const Real> b);

}  // namespace kfcheck
