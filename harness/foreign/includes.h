#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

/// The file names of the #include lines, whether or not a condition leaves them out.
std::vector<std::string> includedNames(std::string_view text);

}  // namespace kfcheck
