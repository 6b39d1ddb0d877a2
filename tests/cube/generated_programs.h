#pragma once

#include "properties/cube/cube_generator.h"

namespace kfcheck {

inline Scenario generatedProgram(uint64_t seed) {
  Choices choices(seed);
  return generateCubeScenario(choices, std::array{Chip::Ascend2201, Chip::Ascend3510});
}

}  // namespace kfcheck
