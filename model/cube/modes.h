// Switches of the cube core that a Matmul caller sets too.
#pragma once

#include <cstdint>

namespace kfcheck {

/// Other values of the 8-bit field store too.
enum class Atomic : uint8_t { Store, Add, Max, Min };

/// Rounds float inputs to a shorter fraction.
struct Hf32 {
  bool enabled = false;
  /// Otherwise ties go to even.
  bool tiesAway = false;

  constexpr bool operator==(const Hf32&) const = default;
};

}  // namespace kfcheck
