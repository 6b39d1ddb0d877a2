#pragma once

#include "properties/cube/cube_generator.h"

namespace kfcheck {

inline Scenario generatedProgram(uint64_t seed) {
  Choices choices(seed);
  return generateCubeScenario(choices);
}

}  // namespace kfcheck
