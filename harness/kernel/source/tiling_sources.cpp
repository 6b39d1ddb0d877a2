#include "harness/kernel/source/tiling_sources.h"

#include <algorithm>
#include <map>
#include <regex>
#include <sstream>

namespace kfcheck::kernel {
namespace {

/// Whether a source file defines a function that another text calls.
bool serves(const std::string& source, const std::string& caller) {
  static const std::regex kDefinition(R"(^(void|bool|u?int\d+_t) ([A-Z]\w+\())");
  std::istringstream lines(source);
  std::smatch match;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(' ') && std::regex_search(line, match, kDefinition) &&
        caller.find(match.str(2)) != std::string::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::filesystem::path> tilingSourcesFor(const Release& release, std::span<const std::string> texts) {
  const std::optional<std::filesystem::path> tiler = release.file("matmul_tiling_algorithm.h");
  if (!tiler) {
    return {};
  }
  std::map<std::filesystem::path, std::string> unused;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(release.root() / tiler->parent_path().parent_path())) {
    if (entry.path().extension() == ".cpp") {
      const std::filesystem::path file = entry.path().lexically_relative(release.root());
      unused[file] = release.read(file);
    }
  }
  std::vector<std::filesystem::path> needed;
  for (std::vector<std::string> callers(texts.begin(), texts.end()); !callers.empty();) {
    const std::string caller = std::move(callers.back());
    callers.pop_back();
    // The files of Matmul's tiler make up a few classes together.
    const bool tilesMatmul = caller.find("matmul_tiling") != std::string::npos;
    std::erase_if(unused, [&](const auto& entry) {
      const bool isOfMatmul = entry.first.parent_path() == tiler->parent_path();
      if (isOfMatmul ? !tilesMatmul : !serves(entry.second, caller)) {
        return false;
      }
      needed.push_back(entry.first);
      callers.push_back(isOfMatmul ? "" : entry.second);
      return true;
    });
  }
  return needed;
}

}  // namespace kfcheck::kernel
