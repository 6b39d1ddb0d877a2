#pragma once

#include <filesystem>

#include "harness/checks/watched.h"

namespace kfcheck {

/// Writes every GM tensor as CORE.NAME.npy, flat. NumPy has no bfloat16 or int4, so those become float32 and int8.
void dumpTensors(const Watched& watched, const std::filesystem::path& folder);

}  // namespace kfcheck
