// Names and text from users' files must stay text, whatever reads the report.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kfcheck {

enum class LineBreaks : uint8_t { Escape, Keep };

/// Valid UTF-8 that a terminal only shows. Control characters, marks that reorder text and stray bytes become \xNN.
std::string printable(std::string_view text, LineBreaks lineBreaks = LineBreaks::Escape);

/// For the content or a quoted attribute of an XML or HTML element.
std::string markupText(std::string_view text, LineBreaks lineBreaks = LineBreaks::Escape);

/// One line of Markdown, also in a table, with no formatting, link or mention in it.
std::string markdownText(std::string_view text);
/// A fenced block that the text cannot close.
std::string markdownBlock(std::string_view text);

/// The path part of a URI.
std::string percentEncoded(std::string_view path);

/// One word of a shell command.
std::string shellWord(std::string_view word);

}  // namespace kfcheck
