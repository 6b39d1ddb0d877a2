#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Any bytes make a short cube program. Most of its instructions are valid, and some have fields at or past the ends of
/// their ranges. A refusal is then the right answer, so only findings against the implementation count.
Scenario cubeScenarioFrom(std::span<const uint8_t> bytes);

}  // namespace kfcheck
