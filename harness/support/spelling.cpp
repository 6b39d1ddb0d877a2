#include "harness/support/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace kfcheck {
namespace {

bool sameLetter(char left, char right) {
  return std::tolower(static_cast<unsigned char>(left)) == std::tolower(static_cast<unsigned char>(right));
}

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t substituted = diagonal + (sameLetter(letter, to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace

bool equalIgnoringCase(std::string_view left, std::string_view right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), sameLetter);
}

std::string_view unqualified(std::string_view word) { return trimmed(word.substr(word.rfind(':') + 1)); }

std::string unknownWord(std::string_view kind, std::string_view word, const std::vector<std::string_view>& known) {
  constexpr size_t kShortList = 12;
  word = word.substr(0, 80);
  std::string message = fmt::format("unknown {} '{}'", kind, word);
  const auto nearest = std::min_element(known.begin(), known.end(), [&](std::string_view left, std::string_view right) {
    return editDistance(word, left) < editDistance(word, right);
  });
  if (nearest == known.end()) {
    return message;
  }
  // A long word may have a few typing errors, but a short one with two is another word.
  if (editDistance(word, *nearest) <= std::max<size_t>(word.size() > 3 ? 2 : 1, word.size() / 3)) {
    return fmt::format("{}; did you mean '{}'?", message, *nearest);
  }
  return known.size() > kShortList ? message : fmt::format("{}; expected one of: {}", message, fmt::join(known, ", "));
}

std::optional<int64_t> parseInteger(std::string_view text) {
  std::string digits(trimmed(text));
  std::erase_if(digits, [](char letter) { return letter == '\'' || letter == '_'; });
  digits.erase(digits.find_last_not_of("uUlL") + 1);
  const bool negative = digits.starts_with('-');
  std::string_view rest = std::string_view(digits).substr(negative || digits.starts_with('+') ? 1 : 0);
  int base = 10;
  if (rest.size() > 2 && rest[0] == '0' && (sameLetter(rest[1], 'x') || sameLetter(rest[1], 'b'))) {
    base = sameLetter(rest[1], 'x') ? 16 : 2;
    rest.remove_prefix(2);
  }
  uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), magnitude, base);
  if (error != std::errc() || end != rest.data() + rest.size()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(negative ? 0 - magnitude : magnitude);
}

}  // namespace kfcheck
