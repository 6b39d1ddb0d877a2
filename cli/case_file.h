#pragma once

#include <algorithm>

#include "cli/options.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// A scenario file, or an input that a fuzzer saved, with the command line's build settings. Throws InputError.
Scenario loadCase(const std::string& file, Target& target, const Options& options);

/// Visits the tensors of the vector cores and those of a cube program, which are of two types.
void forEachTensor(auto& scenario, const auto& visit) {
  std::for_each(scenario.tensors.begin(), scenario.tensors.end(), visit);
  if (scenario.cube) {
    std::for_each(scenario.cube->tensors.begin(), scenario.cube->tensors.end(), visit);
  }
}

/// The scenario as it must be written to `destination`, since it names data files from its own folder. For standard
/// output, whose folder is unknown, their paths become absolute.
Scenario relocated(Scenario scenario, const std::filesystem::path& destination);

}  // namespace kfcheck
