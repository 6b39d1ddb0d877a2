#pragma once

#include <string>
#include <string_view>

namespace kfcheck {

/// The text of a program, and where it stands in its file.
struct ProgramSource {
  std::string file;
  std::string_view text;
  int firstLine = 1;
  /// Escaped line breaks in a string do not move on in the file.
  int lastLine = 1;
};

struct Token {
  enum class Kind : uint8_t { Word, Integer, Real, Symbol, End };

  Kind kind = Kind::End;
  /// A word has lost any `Namespace::` before it.
  std::string_view text;
  int line = 0;
};

/// Splits C++-like text into tokens, skipping comments.
class Lexer {
 public:
  explicit Lexer(const ProgramSource& source) : source_(&source), line_(source.firstLine) { next(); }

  [[nodiscard]] const Token& peek() const { return current_; }
  /// The token after the next one.
  [[nodiscard]] Token peekSecond() const;
  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expectWord(std::string_view what);

  [[noreturn]] void fail(int line, const std::string& cause) const;
  /// "expected X, found Y", at the next token.
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  Token scan();
  void skipBlanks();
  size_t numberEnd(bool& real) const;
  [[nodiscard]] std::string_view rest() const { return source_->text.substr(position_); }
  void advance(size_t count);

  const ProgramSource* source_;
  size_t position_ = 0;
  int line_;
  Token current_;
  int previousLine_ = 0;
};

}  // namespace kfcheck
