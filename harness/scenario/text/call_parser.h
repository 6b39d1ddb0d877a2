#pragma once

#include <unordered_map>

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/flag_parser.h"
#include "harness/scenario/text/function_lookup.h"

namespace kfcheck {

/// Parses one call, and matches its arguments to an overload. A tensor is declared in the scenario when first named.
class CallParser {
 public:
  CallParser(Lexer& lexer, ExpressionParser& expressions, Scenario& scenario, const FunctionLookup& functions);

  CallSyntax parse();

 private:
  struct Written {
    /// Empty for a positional argument.
    std::string_view name;
    std::optional<TensorId> tensor;
    Expr value;
    std::optional<double> real;
  };
  struct Arguments {
    std::vector<Written> templates;
    std::vector<Written> tensors;
    std::vector<Written> values;
    std::string_view paramStruct;
  };

  std::optional<InstanceId> parseObject(Token& name);
  std::vector<const CallSpec*> overloadsOf(const Token& name, bool onObject);
  CallSyntax parsePipeCall(Op op);
  void parseList(std::string_view closer, Op op, Arguments& into);
  Written parseArgument(Op op);
  std::optional<int64_t> parseFunction();
  std::optional<double> parseReal();
  TensorId tensorNamed(const Token& name);

  const CallSpec& choose(const std::vector<const CallSpec*>& overloads, const Arguments& given);
  void bindTensors(CallSyntax& call, const std::vector<Written>& given);
  void bind(CallSyntax& call, const std::vector<ParamSpec>& params, const std::vector<Written>& given);
  void bindValue(CallSyntax& call, const ParamSpec& param, const Written& argument);
  void bindFields(CallSyntax& call, std::vector<Written>& given);
  [[noreturn]] void fail(const std::string& cause) const { lexer_.fail(line_, cause); }

  Lexer& lexer_;
  ExpressionParser& expressions_;
  FlagParser flags_;
  Scenario& scenario_;
  const FunctionLookup& functions_;
  std::unordered_map<std::string, TensorId> tensors_;
  int line_ = 0;
};

}  // namespace kfcheck
