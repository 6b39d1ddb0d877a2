#include "harness/triage/changed_lines.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "harness/triage/code_text.h"

namespace kfcheck {

bool differInCode(std::string_view before, std::string_view after) {
  const auto joined = [](std::string_view text) {
    std::string code;
    bool inDirective = false;
    for (const std::string& line : codeLines(text)) {
      inDirective = inDirective || line.starts_with('#');
      const bool continues = line.ends_with('\\');
      code += continues ? line.substr(0, line.size() - 1) : line;
      // A directive ends with its last line.
      if (inDirective && !continues) {
        code += '\n';
        inDirective = false;
      }
    }
    return code;
  };
  return before != after && joined(before) != joined(after);
}

// The longest common subsequence, by the method of Hunt and Szymanski, which is quick when few lines repeat.
std::vector<int> changedLines(std::string_view before, std::string_view after) {
  const std::vector<std::string> oldLines = codeLines(before);
  const std::vector<std::string> newLines = codeLines(after);
  std::unordered_map<std::string_view, std::vector<size_t>> placesInOld;
  for (size_t line = oldLines.size(); line-- > 0;) {
    placesInOld[oldLines[line]].push_back(line);
  }
  struct Match {
    size_t oldLine;
    size_t newLine;
    size_t previous;
  };
  constexpr size_t kNone = SIZE_MAX;
  std::vector<Match> matches;
  // By length: the match that ends a common subsequence of that length earliest in the old text.
  std::vector<size_t> ends;
  for (size_t line = 0; line < newLines.size(); ++line) {
    for (const size_t place : newLines[line].empty() ? std::vector<size_t>() : placesInOld[newLines[line]]) {
      const auto end =
          std::partition_point(ends.begin(), ends.end(), [&](size_t match) { return matches[match].oldLine < place; });
      if (end == ends.end() || place < matches[*end].oldLine) {
        matches.push_back({place, line, end == ends.begin() ? kNone : *(end - 1)});
        (end == ends.end() ? ends.emplace_back() : *end) = matches.size() - 1;
      }
    }
  }
  std::vector<bool> kept(newLines.size());
  for (size_t match = ends.empty() ? kNone : ends.back(); match != kNone; match = matches[match].previous) {
    kept[matches[match].newLine] = true;
  }
  std::vector<int> changed;
  for (size_t line = 0; line < newLines.size(); ++line) {
    if (!kept[line] && !newLines[line].empty()) {
      changed.push_back(static_cast<int>(line) + 1);
    }
  }
  return changed;
}

}  // namespace kfcheck
