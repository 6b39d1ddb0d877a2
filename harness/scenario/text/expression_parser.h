#pragma once

#include "harness/scenario/program.h"
#include "harness/scenario/text/lexer.h"

namespace kfcheck {

/// Parses + - * / % and parentheses over integers, `true`, `false` and loop indices. Constants are folded.
class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  Expr parse();
  /// Folds constants.
  Expr combine(Expr::Kind kind, Expr left, Expr right);
  /// Whether the word has a value here.
  [[nodiscard]] bool knows(std::string_view word) const;

  void enterLoop(std::string_view index) { indices_.push_back(index); }
  void leaveLoop() { indices_.pop_back(); }

 private:
  Expr shift(int depth);
  Expr sum(int depth);
  Expr product(int depth);
  Expr operand(int depth);
  Expr named();
  Expr cast(const Token& type, Expr value);

  Lexer& lexer_;
  std::vector<std::string_view> indices_;
  int operators_ = 0;
};

}  // namespace kfcheck
