#pragma once

#include <filesystem>

#include "harness/checks/watched.h"
#include "harness/cube/cube_runner.h"

namespace kfcheck {

/// Writes every GM tensor as CORE.NAME.npy, flat. NumPy has no bfloat16 or int4, so those become float32 and int8.
void dumpTensors(const Watched& watched, const std::filesystem::path& folder);
/// The same for a cube program. Floats of 8 and 4 bits become float32.
void dumpTensors(const CubeOutcome& outcome, const std::filesystem::path& folder);

}  // namespace kfcheck
