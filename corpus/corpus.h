// The scenarios of this folder, compiled in, with the verdict that each must get.
#pragma once

#include "harness/scenario/scenario.h"
#include "harness/support/files.h"

namespace kfcheck {

std::span<const EmbeddedFile> corpusFiles();

/// Parsed, in the order of their paths.
std::vector<Scenario> corpusScenarios();

}  // namespace kfcheck
