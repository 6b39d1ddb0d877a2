#pragma once

#include "harness/scenario/text/expression_parser.h"

namespace kfcheck {

struct LoopHeader {
  std::string_view index;
  Expr from;
  /// Excluded.
  Expr to;
};

/// What follows `for`: `i in 0..4`, or `(int i = 0; i < 4; ++i)` as in C++.
LoopHeader parseLoopHeader(Lexer& lexer, ExpressionParser& expressions);

}  // namespace kfcheck
