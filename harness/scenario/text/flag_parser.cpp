#include "harness/scenario/text/flag_parser.h"

#include <algorithm>

#include "harness/support/spelling.h"

namespace kfcheck {

CorePipe FlagParser::pipe() {
  const std::optional<CorePipe> named = pipeNamed(lexer_.peek().text);
  if (!named) {
    lexer_.failExpecting("a pipe, such as PIPE_MTE2 or PIPE_ALL");
  }
  lexer_.next();
  return *named;
}

CorePipe FlagParser::barrier() {
  CorePipe result = CorePipe::All;
  if (lexer_.accept("<")) {
    result = pipe();
    lexer_.expect(">");
  }
  lexer_.expect("(");
  lexer_.expect(")");
  return result;
}

FlagParser::PipeFlag FlagParser::pipeFlag() {
  lexer_.expect("<");
  const std::optional<PipeEvent> event = pipeEventNamed(lexer_.peek().text);
  if (!event) {
    lexer_.failExpecting("an event, such as HardEvent::MTE2_MTE1");
  }
  lexer_.next();
  lexer_.expect(">");
  lexer_.expect("(");
  PipeFlag flag{*event, flagId()};
  lexer_.expect(")");
  return flag;
}

Expr FlagParser::flagId() {
  constexpr std::string_view kEnumerator = "EVENT_ID";
  const Token word = lexer_.peek();
  if (word.kind != Token::Kind::Word || expressions_.knows(word.text)) {
    return expressions_.parse();
  }
  lexer_.next();
  if (word.text.starts_with(kEnumerator)) {
    if (const std::optional<int64_t> id = parseInteger(word.text.substr(kEnumerator.size()))) {
      return Expr::constant(*id);
    }
  }
  const int64_t index = std::find(idNames_.begin(), idNames_.end(), word.text) - idNames_.begin();
  if (index == std::ssize(idNames_)) {
    idNames_.push_back(word.text);
  }
  return Expr::constant(-1 - index);
}

}  // namespace kfcheck
