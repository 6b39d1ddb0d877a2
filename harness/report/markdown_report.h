#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// GitHub takes no longer comment.
constexpr size_t kMarkdownBytes = 65'536;

/// A summary for a pull request. What does not fit is counted.
std::string formatMarkdown(const Report& report);

}  // namespace kfcheck
