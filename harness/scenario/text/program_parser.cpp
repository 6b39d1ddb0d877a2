#include "harness/scenario/text/program_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/scenario/text/call_parser.h"
#include "harness/scenario/text/loop_header.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

class ProgramParser {
 public:
  ProgramParser(const ProgramSource& source, Scenario& scenario, const FunctionLookup& functions)
      : lexer_(source), expressions_(lexer_), calls_(lexer_, expressions_, scenario, functions) {}

  Program parse() {
    Program program = statements(0);
    if (lexer_.peek().kind != Token::Kind::End) {
      lexer_.fail(lexer_.peek().line, "this '}' closes nothing");
    }
    return program;
  }

 private:
  Program statements(int depth) {
    Program program;
    while (lexer_.peek().kind != Token::Kind::End && lexer_.peek().text != "}") {
      if (!lexer_.accept(";")) {
        program.push_back(statement(depth));
      }
    }
    return program;
  }

  Statement statement(int depth) {
    Statement result{.line = lexer_.peek().line};
    if (lexer_.accept("return")) {
      result.kind = Statement::Kind::Return;
    } else if (lexer_.accept("repeat")) {
      result.kind = Statement::Kind::Repeat;
      result.to = expressions_.parse();
      result.body = body(result.line, depth);
    } else if (lexer_.accept("for")) {
      forLoop(result, depth);
    } else if (lexer_.accept("while")) {
      whileLoop(result, depth);
    } else if (lexer_.peek().text == "if") {
      lexer_.fail(result.line, "a scenario has no 'if'; write the calls of the branch that the core takes");
    } else {
      result.call = calls_.parse();
    }
    return result;
  }

  void forLoop(Statement& loop, int depth) {
    loop.kind = Statement::Kind::For;
    const LoopHeader header = parseLoopHeader(lexer_, expressions_);
    loop.indexName = header.index;
    loop.from = header.from;
    loop.to = header.to;
    expressions_.enterLoop(header.index);
    loop.body = body(loop.line, depth);
    expressions_.leaveLoop();
  }

  void whileLoop(Statement& loop, int depth) {
    loop.kind = Statement::Kind::While;
    const bool parenthesised = lexer_.accept("(");
    loop.call = calls_.parse();
    if (loop.call.op != Op::Iterate) {
      lexer_.fail(loop.line, "only Iterate can be the condition of a while");
    }
    if (parenthesised) {
      lexer_.expect(")");
    }
    loop.body = body(loop.line, depth);
  }

  Program body(int line, int depth) {
    if (depth >= limits::kNesting) {
      lexer_.fail(line, fmt::format("loops are nested deeper than the limit of {}", limits::kNesting));
    }
    if (!lexer_.accept("{")) {
      return lexer_.accept(";") ? Program{} : Program{statement(depth + 1)};
    }
    Program program = statements(depth + 1);
    if (!lexer_.accept("}")) {
      lexer_.fail(line, "the '{' of this loop is never closed");
    }
    return program;
  }

  Lexer lexer_;
  ExpressionParser expressions_;
  CallParser calls_;
};

/// Many times faster than building the statements, only to refuse them.
void refuseTooManyCalls(const ProgramSource& source) {
  if (std::count(source.text.begin(), source.text.end(), '(') <= limits::kCalls) {
    return;
  }
  int64_t calls = 0;
  int64_t depth = 0;
  for (Lexer lexer(source); lexer.peek().kind != Token::Kind::End;) {
    const Token token = lexer.next();
    depth -= token.text == ")" ? 1 : 0;
    if (token.text == "(" && depth++ == 0 && ++calls > limits::kCalls) {
      lexer.fail(token.line, fmt::format("a core has more calls than the limit of {}", limits::kCalls));
    }
  }
}

}  // namespace

Program parseProgram(const ProgramSource& source, Scenario& scenario, const FunctionLookup& functions) {
  refuseTooManyCalls(source);
  return ProgramParser(source, scenario, functions).parse();
}

}  // namespace kfcheck
