#include "harness/scenario/text/loop_header.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

bool acceptAll(Lexer& lexer, std::initializer_list<std::string_view> tokens) {
  Lexer ahead = lexer;
  for (const std::string_view token : tokens) {
    if (!ahead.accept(token)) {
      return false;
    }
  }
  lexer = ahead;
  return true;
}

LoopHeader parseCppLoopHeader(Lexer& lexer, ExpressionParser& expressions) {
  Token index = lexer.expectWord("an index, as in 'for (int i = 0; i < 4; ++i)'");
  while (lexer.peek().kind == Token::Kind::Word) {  // What came so far was its type.
    index = lexer.next();
  }
  const auto require = [&](bool understood) {
    if (!understood) {
      lexer.fail(index.line, fmt::format("a loop must count up by one, as in 'for (int {0} = 0; {0} < 4; ++{0})'; "
                                         "multiply the index where it is used",
                                         index.text.substr(0, 80)));
    }
  };
  require(lexer.accept("="));
  LoopHeader header{index.text, expressions.parse()};
  require(acceptAll(lexer, {";", index.text, "<"}));
  const bool inclusive = lexer.accept("=");
  header.to = expressions.parse();
  if (inclusive) {
    header.to = expressions.combine(Expr::Kind::Add, std::move(header.to), Expr::constant(1));
  }
  require(
      acceptAll(lexer, {";", "+", "+", index.text, ")"}) || acceptAll(lexer, {";", index.text, "+", "+", ")"}) ||
      (acceptAll(lexer, {";", index.text, "+", "="}) && expressions.parse() == Expr::constant(1) && lexer.accept(")")));
  return header;
}

}  // namespace

LoopHeader parseLoopHeader(Lexer& lexer, ExpressionParser& expressions) {
  if (lexer.accept("(")) {
    return parseCppLoopHeader(lexer, expressions);
  }
  LoopHeader header{lexer.expectWord("an index, as in 'for i in 0..4'").text};
  lexer.expect("in");
  header.from = expressions.parse();
  lexer.expect("..");
  header.to = expressions.parse();
  return header;
}

}  // namespace kfcheck
