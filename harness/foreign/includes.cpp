#include "harness/foreign/includes.h"

#include <sstream>

namespace kfcheck {

std::vector<std::string> includedNames(std::string_view text) {
  std::vector<std::string> names;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::istringstream lines{std::string(text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0))};
  for (std::string line; std::getline(lines, line);) {
    const size_t hash = line.find('#');
    const size_t word = hash == std::string::npos ? hash : line.find_first_not_of(" \t", hash + 1);
    if (word == std::string::npos || line.compare(word, 7, "include") != 0 || line.find_first_not_of(" \t") != hash) {
      continue;
    }
    const size_t open = line.find_first_of("\"<", word);
    const size_t close = open == std::string::npos ? open : line.find_first_of("\">", open + 1);
    if (close != std::string::npos) {
      names.push_back(line.substr(open + 1, close - open - 1));
    }
  }
  return names;
}

}  // namespace kfcheck
