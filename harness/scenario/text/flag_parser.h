// The arguments of pipe flags and barriers, which read the same in every program.
#pragma once

#include "harness/scenario/pipes.h"
#include "harness/scenario/text/expression_parser.h"

namespace kfcheck {

class FlagParser {
 public:
  FlagParser(Lexer& lexer, ExpressionParser& expressions) : lexer_(lexer), expressions_(expressions) {}

  /// `<PIPE_V>()`
  CorePipe barrier();

  struct PipeFlag {
    PipeEvent event;
    /// A kernel often keeps an id in a variable. Each such name stands for an id of its own, below zero.
    Expr id;
  };
  /// `<HardEvent::MTE2_V>(EVENT_ID0)`
  PipeFlag pipeFlag();

  /// `PIPE_V`
  CorePipe pipe();

 private:
  Expr flagId();

  Lexer& lexer_;
  ExpressionParser& expressions_;
  std::vector<std::string_view> idNames_;
};

}  // namespace kfcheck
