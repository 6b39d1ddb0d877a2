#pragma once

#include <functional>

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Whether a smaller scenario is still of interest. It may change the seed and the schedule to make it so.
using StillInteresting = std::function<bool(Scenario&)>;

/// Simpler types need headers to be compiled again, which is slow.
enum class Retype : uint8_t { No, Yes };

/// Takes away calls, objects and tensors, and lowers shapes and values, until no such step is of interest.
Scenario minimise(Scenario scenario, const StillInteresting& interesting, Retype retype);

}  // namespace kfcheck
