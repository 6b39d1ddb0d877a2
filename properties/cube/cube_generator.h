#pragma once

#include <span>

#include "harness/scenario/scenario.h"
#include "properties/generate/choices.h"

namespace kfcheck {

/// A short cube program for one of `chips`. Most of its instructions are valid, and some have fields at or past the
/// ends of their ranges. A refusal is then the right answer, so only findings against the implementation count.
Scenario generateCubeScenario(Choices& choices, std::span<const Chip> chips);

}  // namespace kfcheck
