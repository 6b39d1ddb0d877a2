#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/support/input_error.h"
#include "harness/support/streams.h"

namespace kfcheck {

bool Options::sendsFileToStandardOutput() const {
  const std::array files{reports.json,  reports.junit, reports.sarif,          reports.markdown, reports.coverage,
                         reports.trace, reports.html,  writeBaseline.string(), output.string()};
  return std::find(files.begin(), files.end(), kStandardOutput) != files.end();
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
