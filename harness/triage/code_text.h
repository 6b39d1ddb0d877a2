// What can be told of C++ from its text alone.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

/// Each line without its comments, and without the blanks that lie outside literals.
std::vector<std::string> codeLines(std::string_view text);

/// The lines, from 1, that end a statement in a block of which no line has code. Such a block is an inactive branch of
/// `#if` or `if constexpr`, or a function that nothing calls. `compiled` has the lines with code.
std::set<int> uncompiledStatements(std::string_view text, const std::map<int, bool>& compiled);

}  // namespace kfcheck
