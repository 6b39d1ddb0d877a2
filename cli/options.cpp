#include "cli/options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <set>

#include "harness/support/input_error.h"

namespace kfcheck {

bool ReportFiles::takeStandardOutput() const {
  const auto files = all();
  return std::find(files.begin(), files.end(), "-") != files.end();
}

void ReportFiles::validate() const {
  namespace fs = std::filesystem;
  std::set<fs::path> taken;
  for (const std::string_view file : all()) {
    if (file.empty() || file == "/dev/null") {
      continue;
    }
    fs::path path = fs::absolute(file).lexically_normal();
    if (!taken.insert(path).second) {
      throw InputError(fmt::format("only one report can go to {}", file == "-" ? "standard output" : file));
    }
    std::error_code ignored;
    const bool isFolder = fs::is_directory(path, ignored);
    while (!fs::exists(path, ignored) && path.has_relative_path()) {
      path = path.parent_path();
    }
    if (file != "-" && (isFolder || access(path.c_str(), W_OK) != 0)) {
      throw InputError(std::string(file), 0, fmt::format("cannot write: {}", std::strerror(isFolder ? EISDIR : errno)));
    }
  }
}

Seconds parseDuration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 6> kUnits{
      {{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}}};
  constexpr double kAYear = 365 * 86400;
  double total = 0;
  std::string_view rest = text;
  do {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number, std::chars_format::fixed);
    rest.remove_prefix(static_cast<size_t>(end - rest.data()));
    const auto* unit =
        std::find_if(kUnits.begin(), kUnits.end(), [&](const auto& each) { return rest.starts_with(each.first); });
    total += number * unit->second;
    if (error != std::errc() || !(number >= 0 && total <= kAYear) || (unit->first.empty() && !rest.empty())) {
      throw InputError(fmt::format("--time: '{}' is not a duration such as 90, 30s, 10m or 8h", text));
    }
    rest.remove_prefix(unit->first.size());
  } while (!rest.empty());
  return Seconds(total);
}

void parseDefine(std::string_view text, Defines& into) {
  const size_t equals = text.find('=');
  const std::string macro(text.substr(0, equals));
  const std::string value(equals == std::string_view::npos ? "1" : text.substr(equals + 1));
  try {
    validateDefine(macro, value);
  } catch (const InputError& error) {
    throw InputError(fmt::format("-D {}: {}", text, error.what()));
  }
  into[macro] = value;
}

}  // namespace kfcheck
