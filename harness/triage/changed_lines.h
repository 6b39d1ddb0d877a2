#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

/// By path. The lines count from 1, and are sorted.
using ChangedLines = std::map<std::string, std::vector<int>>;

/// The lines of `after` that a shortest edit from `before` adds or changes. Blanks and comments do not count.
std::vector<int> changedLines(std::string_view before, std::string_view after);

/// Whether two versions differ in more than blanks and comments.
bool differInCode(std::string_view before, std::string_view after);

}  // namespace kfcheck
