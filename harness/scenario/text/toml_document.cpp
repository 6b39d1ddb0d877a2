#include "harness/scenario/text/toml_document.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

// The TOML library builds and frees a dotted key's tables by recursion, and does not bound it.
void refuseDeepKeys(std::string_view text, const std::string& file) {
  int line = 1;
  int dots = 0;
  char quote = 0;
  for (const char letter : text) {
    if (letter == '"' || letter == '\'') {
      quote = quote == 0 ? letter : (quote == letter ? '\0' : quote);
    } else if (letter == '\n') {
      ++line;
      dots = 0;
      quote = 0;
    } else if (quote == 0 && std::string_view(",=(#/").find(letter) != std::string_view::npos) {
      dots = 0;
    } else if (quote == 0 && letter == '.' && ++dots > 4 * limits::kNesting) {
      throw InputError(file, line, fmt::format("a key is nested deeper than the limit of {}", 4 * limits::kNesting));
    }
  }
}

/// The library's words, with the cause behind them where people often meet it.
std::string causeOf(const toml::parse_error& error) {
  const std::string said(error.description());
  const auto says = [&](std::string_view part) { return said.find(part) != std::string::npos; };
  if (says("utf-8")) {
    return "the encoding is not UTF-8; save the file as UTF-8";
  }
  if (says("TOML_MAX_NESTED_VALUES")) {
    return fmt::format("values are nested deeper than the limit of {}", TOML_MAX_NESTED_VALUES);
  }
  if (says("saw '\\u") || std::any_of(said.begin(), said.end(), [](char byte) { return (byte & 0x80) != 0; })) {
    return said + ". Only strings and comments may hold a no-break space, curly quotes or full-width punctuation";
  }
  if (says("escape sequence")) {
    return said + ". In a path, write / for a backslash";
  }
  return says("could not determine value type") || says("parsing boolean") || says("parsing floating-point")
             ? said + ". A word needs quotes, and true and false are in lower case"
             : said;
}

}  // namespace

toml::table parseToml(std::string_view text, const std::string& file) {
  refuseDeepKeys(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(file, std::max(1, static_cast<int>(error.source().begin.line)), causeOf(error));
  }
}

}  // namespace kfcheck
