#pragma once

#include "properties/cube/cube_generator.h"

namespace kfcheck {

inline Scenario generatedProgram(uint64_t seed) {
  std::array<uint8_t, 160> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<uint8_t>(scramble(seed, i));
  }
  return cubeScenarioFrom(bytes);
}

}  // namespace kfcheck
