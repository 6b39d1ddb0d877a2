#pragma once

#include <string_view>
#include <vector>

namespace kfcheck {

/// The lines of `after`, counted from 1, that a shortest edit from `before` adds or changes. Blanks do not count.
std::vector<int> changedLines(std::string_view before, std::string_view after);

}  // namespace kfcheck
