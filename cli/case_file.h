#pragma once

#include "cli/options.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// A scenario file, or an input that a fuzzer saved, with the command line's build settings. Throws InputError.
Scenario loadCase(const std::string& file, Target& target, const Options& options);

}  // namespace kfcheck
