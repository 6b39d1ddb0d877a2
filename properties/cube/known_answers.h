// Cube programs whose output is known from first principles, without the instructions' formulas.
#pragma once

#include <rapidcheck.h>

#include "harness/cube/cube_runner.h"

namespace kfcheck {

struct KnownAnswer {
  Scenario scenario;
  /// Of the last tensor in GM.
  std::vector<double> expected;
};

/// img2col, then Mmad: a direct convolution.
rc::Gen<KnownAnswer> convolutions(Chip chip);
/// A matrix or its transpose goes through each kind of load, is multiplied by the identity, and comes out as it went
/// in.
rc::Gen<KnownAnswer> roundTrips(Chip chip);

/// The program's errors, and one more if its output is not the known one.
std::vector<Finding> judgeKnownAnswer(const KnownAnswer& known, CubeHeaders* headers);

void showValue(const KnownAnswer& known, std::ostream& out);

}  // namespace kfcheck
