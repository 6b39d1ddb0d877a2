// Bounds on a scenario, set well above real use. Past one, the scenario is refused before it runs.
#pragma once

#include <cstdint>

namespace kfcheck::limits {

/// A scenario or a header.
constexpr int64_t kFileBytes = int64_t{16} << 20;
/// Loops within loops, and parentheses within parentheses.
constexpr int kNesting = 64;
constexpr int64_t kObjects = 64;
/// Calls and loop turns of one core.
constexpr int64_t kCalls = 1'000'000;
/// All tensors of all cores together.
constexpr int64_t kTensorBytes = int64_t{1} << 30;
/// Tiles, or matrices of a batch, in one run.
constexpr int64_t kTilesPerRun = int64_t{1} << 20;
/// Multiply-adds of one schedule. At the limit a run takes minutes.
constexpr int64_t kWork = int64_t{1} << 38;
constexpr int64_t kMinRingSlots = 2;
constexpr int64_t kMaxRingSlots = 4096;

}  // namespace kfcheck::limits
