#include "harness/scenario/expression_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/limits.h"
#include "harness/scenario/spelling.h"

namespace kfcheck {
namespace {

constexpr int kMaxOperators = 256;

std::optional<int64_t> truthValue(std::string_view word) {
  if (equalIgnoringCase(word, "true")) {
    return 1;
  }
  return equalIgnoringCase(word, "false") ? std::optional<int64_t>(0) : std::nullopt;
}

}  // namespace

Expr ExpressionParser::parse() {
  operators_ = 0;
  return sum(0);
}

bool ExpressionParser::knows(std::string_view word) const {
  return truthValue(word) || std::find(indices_.begin(), indices_.end(), word) != indices_.end();
}

Expr ExpressionParser::sum(int depth) {
  Expr result = product(depth);
  while (lexer_.peek().text == "+" || lexer_.peek().text == "-") {
    const Expr::Kind kind = lexer_.next().text == "+" ? Expr::Kind::Add : Expr::Kind::Subtract;
    result = combine(kind, std::move(result), product(depth));
  }
  return result;
}

Expr ExpressionParser::product(int depth) {
  Expr result = operand(depth);
  for (;;) {
    Expr::Kind kind = Expr::Kind::Multiply;
    if (lexer_.accept("/")) {
      kind = Expr::Kind::Divide;
    } else if (lexer_.accept("%")) {
      kind = Expr::Kind::Remainder;
    } else if (!lexer_.accept("*")) {
      return result;
    }
    result = combine(kind, std::move(result), operand(depth));
  }
}

Expr ExpressionParser::operand(int depth) {
  const Token token = lexer_.peek();
  if (depth > limits::kNesting) {
    lexer_.fail(token.line, fmt::format("the expression is nested deeper than the limit of {}", limits::kNesting));
  }
  if (lexer_.accept("-")) {
    return combine(Expr::Kind::Subtract, Expr::constant(0), operand(depth + 1));
  }
  if (lexer_.accept("(")) {
    Expr inner = sum(depth + 1);
    lexer_.expect(")");
    return inner;
  }
  if (token.kind == Token::Kind::Word) {
    return named();
  }
  const std::optional<int64_t> value = parseInteger(token.text);
  if (token.kind != Token::Kind::Integer || !value) {
    lexer_.failExpecting("an integer of at most 64 bits");
  }
  lexer_.next();
  return Expr::constant(*value);
}

Expr ExpressionParser::named() {
  const Token word = lexer_.next();
  if (const std::optional<int64_t> truth = truthValue(word.text)) {
    return Expr::constant(*truth);
  }
  const auto innermost = std::find(indices_.rbegin(), indices_.rend(), word.text);
  if (innermost == indices_.rend()) {
    std::vector<std::string_view> known = indices_;
    known.insert(known.end(), {"true", "false"});
    lexer_.fail(word.line, unknownWord("value", word.text, known));
  }
  return {Expr::Kind::Index, indices_.rend() - innermost - 1, {}};
}

Expr ExpressionParser::combine(Expr::Kind kind, Expr left, Expr right) {
  const int line = lexer_.peek().line;
  if (++operators_ > kMaxOperators) {
    lexer_.fail(line, fmt::format("the expression has more operators than the limit of {}", kMaxOperators));
  }
  const bool constant = left.isConstant() && right.isConstant();
  Expr result{kind, 0, {}};
  result.operands.push_back(std::move(left));
  result.operands.push_back(std::move(right));
  if (!constant) {
    return result;
  }
  const std::optional<int64_t> value = evaluate(result, {});
  if (!value) {
    lexer_.fail(line, "the expression overflows or divides by zero");
  }
  return Expr::constant(*value);
}

}  // namespace kfcheck
