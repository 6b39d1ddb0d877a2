// The cube.* checks: the rules of the on-chip buffers and of the instructions.
#pragma once

#include "harness/checks/finding.h"
#include "model/cube/fault.h"

namespace kfcheck {

std::vector<CheckInfo> cubeChecks();

/// `culprit` is an instruction or a tensor.
Finding findingOf(const CubeFault& fault, std::string_view culprit);

}  // namespace kfcheck
