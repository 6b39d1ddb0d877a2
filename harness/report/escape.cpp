#include "harness/report/escape.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

namespace kfcheck {
namespace {

bool isShown(uint32_t code) {
  constexpr std::array<std::pair<uint32_t, uint32_t>, 7> kHidden{{
      {0x00, 0x1F},
      {0x7F, 0x9F},
      {0x2028, 0x202E},  // Line separators, and overrides of the writing direction.
      {0x2066, 0x2069},
      {0xD800, 0xDFFF},
      {0xFFFE, 0xFFFF},  // Not characters of XML.
      {0x110000, UINT32_MAX},
  }};
  return std::none_of(kHidden.begin(), kHidden.end(),
                      [&](const auto& range) { return code >= range.first && code <= range.second; });
}

/// The bytes of the first character, or 0 if it is malformed or must not be shown.
size_t shownLength(std::string_view text) {
  constexpr std::array<uint32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) {
    return isShown(lead) ? 1 : 0;
  }
  if (length == 1 || length >= kSmallest.size() || length > text.size()) {
    return 0;
  }
  uint32_t code = lead & (0x7FU >> length);
  for (const char letter : text.substr(1, length - 1)) {
    if (std::countl_one(static_cast<uint8_t>(letter)) != 1) {
      return 0;
    }
    code = code << 6 | (static_cast<uint8_t>(letter) & 0x3FU);
  }
  return code >= kSmallest[length] && isShown(code) ? length : 0;
}

bool isOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }
bool isAlphanumeric(char letter) { return std::isalnum(static_cast<uint8_t>(letter)) != 0; }

template <class Replace>
std::string eachLetter(std::string_view text, const Replace& replace) {
  std::string result;
  for (const char letter : text) {
    result += replace(letter);
  }
  return result;
}

std::string asMarkup(char letter) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::array<const char*, kSpecial.size()> kEntities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  return isOneOf(letter, kSpecial) ? kEntities[kSpecial.find(letter)] : std::string(1, letter);
}

}  // namespace

std::string printable(std::string_view text, LineBreaks lineBreaks) {
  std::string result;
  while (!text.empty()) {
    const size_t length = lineBreaks == LineBreaks::Keep && isOneOf(text[0], "\n\t") ? 1 : shownLength(text);
    length != 0 ? result += text.substr(0, length) : result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

std::string markupText(std::string_view text, LineBreaks lineBreaks) {
  return eachLetter(printable(text, lineBreaks), asMarkup);
}

std::string markdownText(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    // GitHub finds mentions, references and addresses after it has undone escapes, so a comment has to part them.
    if (result.ends_with('@') || result.ends_with('#') || (letter == '/' && result.ends_with(':')) ||
        (letter == '.' && result.ends_with("www"))) {
      result += "<!---->";
    }
    result += isOneOf(letter, "\\`*_[]|~$") ? "\\" : "";
    result += isOneOf(letter, "&<>") ? asMarkup(letter) : std::string(1, letter);
  }
  return result;
}

std::string markdownBlock(std::string_view text) {
  size_t longest = 2;
  size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return fmt::format("{0}text\n{1}{2}{0}\n", std::string(longest + 1, '`'), printable(text, LineBreaks::Keep),
                     text.ends_with('\n') ? "" : "\n");
}

std::string percentEncoded(std::string_view path) {
  return eachLetter(path, [](char letter) {
    return isAlphanumeric(letter) || isOneOf(letter, "-._~/") ? std::string(1, letter)
                                                              : fmt::format("%{:02X}", static_cast<uint8_t>(letter));
  });
}

std::string shellWord(std::string_view word) {
  const auto isPlain = [](char letter) { return isAlphanumeric(letter) || isOneOf(letter, "_-+=./:@"); };
  if (!word.empty() && std::all_of(word.begin(), word.end(), isPlain)) {
    return std::string(word);
  }
  if (printable(word) == word) {
    return "'" + eachLetter(word, [](char letter) { return letter == '\'' ? "'\\''" : std::string(1, letter); }) + "'";
  }
  const auto quoted = [](char letter) { return (isOneOf(letter, "\\'") ? "\\" : "") + std::string(1, letter); };
  return "$'" + printable(eachLetter(word, quoted)) + "'";
}

}  // namespace kfcheck
