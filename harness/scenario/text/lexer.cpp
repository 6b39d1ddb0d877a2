#include "harness/scenario/text/lexer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isWordLetter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

size_t wordLength(std::string_view text) {
  return static_cast<size_t>(std::find_if_not(text.begin(), text.end(), isWordLetter) - text.begin());
}

size_t blankLength(std::string_view text) {
  if (text.empty() || std::isgraph(static_cast<unsigned char>(text[0])) != 0) {
    return 0;
  }
  // The last two are the no-break and the ideographic space, which come with text pasted from documents.
  for (const std::string_view blank : {" ", "\t", "\n", "\r", "\xC2\xA0", "\xE3\x80\x80"}) {
    if (text.starts_with(blank)) {
      return blank.size();
    }
  }
  return 0;
}

/// `#` starts a comment, but to skip one of these would silently change which calls are made.
bool isDirective(std::string_view text) {
  constexpr std::array<std::string_view, 7> kDirectives{"if", "ifdef", "ifndef", "elif", "else", "endif", "define"};
  return text.starts_with('#') && std::find(kDirectives.begin(), kDirectives.end(),
                                            text.substr(1, wordLength(text.substr(1)))) != kDirectives.end();
}

/// The length of `Name::` or `::` at the start, with any spaces, or 0.
size_t qualifierLength(std::string_view text) {
  const size_t colons = text.find_first_not_of(" \t", wordLength(text));
  // In `repeat 2 ::SyncAll()`, the word before the space is no namespace.
  return colons != std::string_view::npos && text.substr(colons).starts_with(colons == wordLength(text) ? "::" : ":: ")
             ? colons + 2
             : 0;
}

}  // namespace

Token Lexer::peekSecond() const {
  Lexer ahead = *this;
  ahead.next();
  return ahead.peek();
}

Token Lexer::next() {
  previousLine_ = current_.line;
  return std::exchange(current_, scan());
}

bool Lexer::accept(std::string_view text) {
  if (current_.text != text) {
    return false;
  }
  next();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) {
    // What is missing belongs after the previous token, which may be on an earlier line.
    current_.line = previousLine_;
    failExpecting(fmt::format("'{}'", text));
  }
}

Token Lexer::expectWord(std::string_view what) {
  if (current_.kind != Token::Kind::Word) {
    failExpecting(what);
  }
  return next();
}

void Lexer::fail(int line, const std::string& cause) const { throw InputError(source_->file, line, cause); }

void Lexer::failExpecting(std::string_view what) const {
  if (current_.kind == Token::Kind::End) {
    fail(previousLine_, fmt::format("expected {}, found the end of the calls", what));
  }
  fail(current_.line, fmt::format("expected {}, found '{}'", what, current_.text.substr(0, 80)));
}

void Lexer::advance(size_t count) {
  const std::string_view skipped = rest().substr(0, count);
  line_ = std::min(source_->lastLine, line_ + static_cast<int>(std::count(skipped.begin(), skipped.end(), '\n')));
  position_ += skipped.size();
}

void Lexer::skipBlanks() {
  for (;;) {
    if (const size_t blank = blankLength(rest())) {
      advance(blank);
    } else if (isDirective(rest())) {
      fail(line_, "there is no preprocessor here; keep only the calls that are compiled");
    } else if (rest().starts_with("//") || rest().starts_with('#')) {
      advance(rest().find('\n'));
    } else if (rest().starts_with("/*")) {
      const size_t end = rest().find("*/", 2);
      if (end == std::string_view::npos) {
        fail(line_, "this comment is never closed");
      }
      advance(end + 2);
    } else {
      return;
    }
  }
}

size_t Lexer::numberEnd(bool& real) const {
  const std::string_view text = rest();
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  size_t end = 0;
  for (; end < text.size(); ++end) {
    const char letter = text[end];
    const bool point = letter == '.' && !text.substr(end).starts_with("..");
    const bool exponent = !hexadecimal && (letter == 'e' || letter == 'E');
    const bool exponentSign = real && (letter == '-' || letter == '+') && (text[end - 1] | ' ') == 'e';
    if (!point && !exponentSign && !isWordLetter(letter) && letter != '\'') {
      break;
    }
    real = real || point || exponent;
  }
  return end;
}

Token Lexer::scan() {
  skipBlanks();
  while (const size_t qualifier = qualifierLength(rest())) {
    advance(qualifier);
    skipBlanks();
  }
  const std::string_view text = rest();
  Token token{Token::Kind::Symbol, text.substr(0, text.starts_with("..") || text.starts_with("->") ? 2 : 1), line_};
  if (text.empty()) {
    token.kind = Token::Kind::End;
  } else if (isDigit(text[0])) {
    bool real = false;
    token.text = text.substr(0, numberEnd(real));
    token.kind = real ? Token::Kind::Real : Token::Kind::Integer;
  } else if (isWordLetter(text[0])) {
    token = {Token::Kind::Word, text.substr(0, wordLength(text)), line_};
  } else if (static_cast<unsigned char>(text[0]) >= 0x80) {
    fail(line_, "a character outside ASCII, such as full-width punctuation, may stand only in a comment");
  }
  advance(token.text.size());
  return token;
}

}  // namespace kfcheck
