#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Indexed by TensorId.
struct TensorTypes {
  std::vector<ElementType> elements;
  std::vector<Position> positions;
  std::vector<bool> shared;
  /// For a quantisation vector, the type of the C that it serves.
  std::vector<ElementType> quantisesTo;
};

/// A tensor takes the type and position of its first use, unless it declares them. Throws InputError.
TensorTypes inferTensorTypes(const Scenario& scenario, Dialect dialect);

}  // namespace kfcheck
