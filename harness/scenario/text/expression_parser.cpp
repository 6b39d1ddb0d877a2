#include "harness/scenario/text/expression_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/limits.h"
#include "harness/support/spelling.h"

namespace kfcheck {
namespace {

constexpr int kMaxOperators = 256;

std::optional<int64_t> truthValue(std::string_view word) {
  if (equalIgnoringCase(word, "true")) {
    return 1;
  }
  return equalIgnoringCase(word, "false") ? std::optional<int64_t>(0) : std::nullopt;
}

struct IntegerType {
  std::string_view name;
  int64_t min;
  int64_t max;
};

const IntegerType* integerType(std::string_view word) {
  static constexpr auto kTypes = std::to_array<IntegerType>({{"bool", 0, 1},
                                                             {"int8_t", INT8_MIN, INT8_MAX},
                                                             {"uint8_t", 0, UINT8_MAX},
                                                             {"int16_t", INT16_MIN, INT16_MAX},
                                                             {"uint16_t", 0, UINT16_MAX},
                                                             {"int", INT32_MIN, INT32_MAX},
                                                             {"int32_t", INT32_MIN, INT32_MAX},
                                                             {"uint32_t", 0, UINT32_MAX},
                                                             {"int64_t", INT64_MIN, INT64_MAX},
                                                             {"uint64_t", INT64_MIN, INT64_MAX},
                                                             {"size_t", INT64_MIN, INT64_MAX}});
  const auto* type = std::find_if(kTypes.begin(), kTypes.end(), [&](const auto& each) { return each.name == word; });
  return type == kTypes.end() ? nullptr : type;
}

}  // namespace

Expr ExpressionParser::parse() {
  operators_ = 0;
  return shift(0);
}

bool ExpressionParser::knows(std::string_view word) const {
  return truthValue(word) || word == "static_cast" || integerType(word) != nullptr ||
         std::find(indices_.begin(), indices_.end(), word) != indices_.end();
}

Expr ExpressionParser::shift(int depth) {
  Expr result = sum(depth);
  while (lexer_.peek().text == "<" && lexer_.peekSecond().text == "<") {
    lexer_.next();
    const int line = lexer_.next().line;
    const Expr bits = sum(depth);
    if (!bits.isConstant() || bits.value < 0 || bits.value > 62) {
      lexer_.fail(line, "a shift must be by a constant from 0 to 62");
    }
    result = combine(Expr::Kind::Multiply, std::move(result), Expr::constant(int64_t{1} << bits.value));
  }
  return result;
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
  if (lexer_.accept("+")) {
    return operand(depth + 1);
  }
  if (lexer_.accept("static_cast")) {
    lexer_.expect("<");
    const Token type = lexer_.next();
    lexer_.expect(">");
    return cast(type, operand(depth + 1));
  }
  if (integerType(token.text) != nullptr) {
    lexer_.next();
    return cast(token, operand(depth + 1));
  }
  if (lexer_.accept("(")) {
    if (integerType(lexer_.peek().text) != nullptr && lexer_.peekSecond().text == ")") {
      const Token type = lexer_.next();
      lexer_.next();
      return cast(type, operand(depth + 1));
    }
    Expr inner = shift(depth + 1);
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
  if (token.text.size() > 1 && token.text[0] == '0' && std::isdigit(static_cast<unsigned char>(token.text[1])) != 0 &&
      *value > 7) {
    lexer_.fail(token.line, fmt::format("'{}' would be octal in C++; write it without the leading zero", token.text));
  }
  lexer_.next();
  return Expr::constant(*value);
}

// A cast is there for the compiler. One that would change the value is more likely a mistake than a wish.
Expr ExpressionParser::cast(const Token& type, Expr value) {
  const IntegerType* range = integerType(type.text);
  if (range == nullptr) {
    lexer_.fail(type.line, fmt::format("cannot cast to '{}'; leave the cast out", type.text.substr(0, 80)));
  }
  if (value.isConstant() ? value.value < range->min || value.value > range->max : range->max < INT32_MAX) {
    lexer_.fail(type.line,
                fmt::format("the cast to {} may change the value; write the value that is meant", type.text));
  }
  return value;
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
