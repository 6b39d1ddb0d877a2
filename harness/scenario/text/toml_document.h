#pragma once

#include <toml++/toml.h>

#include <string>
#include <string_view>

namespace kfcheck {

/// Throws InputError, with the line and the likely cause.
toml::table parseToml(std::string_view text, const std::string& file);

}  // namespace kfcheck
