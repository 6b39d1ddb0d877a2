#pragma once

#include <filesystem>

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/function_lookup.h"

namespace kfcheck {

/// Both throw InputError. The data files of a scenario are found beside it.
Scenario parseScenario(std::string_view text, const std::string& file, const FunctionLookup& functions = {});
Scenario loadScenario(const std::filesystem::path& path);

}  // namespace kfcheck
