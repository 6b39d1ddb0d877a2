// The scenarios of this folder, compiled in, with the verdict that each must get.
#pragma once

#include "harness/scenario/scenario.h"
#include "harness/support/files.h"

namespace kfcheck {

std::span<const EmbeddedFile> corpusFiles();

/// Parsed, in the order of their paths.
std::vector<Scenario> corpusScenarios();

/// The passing scenarios of calls and features, moved to the SSBuffer transport. Both transports must give the one
/// reference's results. Some break a rule there, or need what is not modelled.
std::vector<Scenario> corpusMovedToSsbuf();

}  // namespace kfcheck
