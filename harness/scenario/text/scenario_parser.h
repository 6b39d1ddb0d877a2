#pragma once

#include <filesystem>

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// Both throw InputError. The data files of a scenario are found beside it.
Scenario parseScenario(std::string_view text, const std::string& file);
Scenario loadScenario(const std::filesystem::path& path);

}  // namespace kfcheck
