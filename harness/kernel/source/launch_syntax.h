#pragma once

#include <string>
#include <string_view>

namespace kfcheck::kernel {

/// Turns each `kernel<<<blocks, ...>>>(arguments)` into C++, and leaves every other line where it is.
std::string rewriteLaunches(std::string_view source);

}  // namespace kfcheck::kernel
