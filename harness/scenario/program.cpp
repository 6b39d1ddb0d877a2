#include "harness/scenario/program.h"

#include <algorithm>

namespace kfcheck {

std::optional<int64_t> evaluate(const Expr& expr, std::span<const int64_t> indices) {
  if (expr.operands.empty()) {
    return expr.isConstant() ? expr.value : indices[static_cast<size_t>(expr.value)];
  }
  const std::optional<int64_t> left = evaluate(expr.operands[0], indices);
  const std::optional<int64_t> right = evaluate(expr.operands[1], indices);
  if (!left || !right) {
    return std::nullopt;
  }
  int64_t result = 0;
  bool failed = false;
  switch (expr.kind) {
    case Expr::Kind::Add:
      failed = __builtin_add_overflow(*left, *right, &result);
      break;
    case Expr::Kind::Subtract:
      failed = __builtin_sub_overflow(*left, *right, &result);
      break;
    case Expr::Kind::Multiply:
      failed = __builtin_mul_overflow(*left, *right, &result);
      break;
    default:
      if (*right == 0 || (*left == INT64_MIN && *right == -1)) {
        return std::nullopt;
      }
      result = expr.kind == Expr::Kind::Divide ? *left / *right : *left % *right;
  }
  return failed ? std::nullopt : std::optional(result);
}

const Expr* CallSyntax::find(Param param) const {
  const auto found = std::find_if(arguments.begin(), arguments.end(),
                                  [&](const Argument& argument) { return argument.param == param; });
  return found == arguments.end() ? nullptr : &found->value;
}

void CallSyntax::set(Param param, Expr value) {
  const Expr taken = std::move(value);
  std::vector<Argument> ordered;
  const CallSpec& spec = specOf(op);
  for (const std::vector<ParamSpec>* list : {&spec.templateParams, &spec.params}) {
    for (const ParamSpec& candidate : *list) {
      const Expr* given = candidate.param == param ? &taken : find(candidate.param);
      if (given != nullptr && !(given->isConstant() && candidate.fallback == given->value)) {
        ordered.push_back({candidate.param, *given});
      }
    }
  }
  arguments = std::move(ordered);
}

bool sameProgram(const Program& left, const Program& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(), [](const Statement& a, const Statement& b) {
    return a.kind == b.kind && a.call == b.call && a.from == b.from && a.to == b.to && sameProgram(a.body, b.body);
  });
}

}  // namespace kfcheck
