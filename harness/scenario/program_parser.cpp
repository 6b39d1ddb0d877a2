#include "harness/scenario/program_parser.h"

#include <fmt/core.h>

#include "harness/scenario/call_parser.h"
#include "harness/scenario/limits.h"

namespace kfcheck {
namespace {

class ProgramParser {
 public:
  ProgramParser(const ProgramSource& source, Scenario& scenario)
      : lexer_(source), expressions_(lexer_), calls_(lexer_, expressions_, scenario) {}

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
    } else {
      result.call = calls_.parse();
    }
    return result;
  }

  void forLoop(Statement& loop, int depth) {
    loop.kind = Statement::Kind::For;
    const Token index = lexer_.expectWord("an index, as in 'for i in 0..4'");
    loop.indexName = index.text;
    lexer_.expect("in");
    loop.from = expressions_.parse();
    lexer_.expect("..");
    loop.to = expressions_.parse();
    expressions_.enterLoop(index.text);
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

}  // namespace

Program parseProgram(const ProgramSource& source, Scenario& scenario) {
  return ProgramParser(source, scenario).parse();
}

}  // namespace kfcheck
