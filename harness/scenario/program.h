// The calls of one core, as written.
#pragma once

#include <string>

#include "harness/scenario/call_table.h"
#include "model/queue/message.h"

namespace kfcheck {

/// An index into Scenario::tensors.
enum class TensorId : uint32_t {};

/// An integer expression over the indices of the enclosing `for` loops.
struct Expr {
  enum class Kind : uint8_t { Constant, Index, Add, Subtract, Multiply, Divide, Remainder };

  Kind kind = Kind::Constant;
  /// The constant, or the depth of the index's loop.
  int64_t value = 0;
  std::vector<Expr> operands;

  static Expr constant(int64_t value) { return {Kind::Constant, value, {}}; }
  bool operator==(const Expr&) const = default;
  [[nodiscard]] bool isConstant() const { return kind == Kind::Constant; }
};

/// Nothing if the expression overflows or divides by zero.
std::optional<int64_t> evaluate(const Expr& expr, std::span<const int64_t> indices);

struct TensorArgument {
  TensorId tensor{};
  /// In elements.
  Expr offset;

  bool operator==(const TensorArgument&) const = default;
};

struct Argument {
  Param param{};
  Expr value;

  bool operator==(const Argument&) const = default;
};

/// A word of the tiling for Init, or a Field of the message for PostRaw, where the value may be an offset in a tensor.
struct FieldArgument {
  size_t field = 0;
  Expr value;
  std::optional<TensorId> tensor;

  bool operator==(const FieldArgument&) const = default;
};

struct CallSyntax {
  Op op = Op::End;
  InstanceId object{};
  std::vector<TensorArgument> tensors;
  /// In the order of the call's spec, without those that have their default.
  std::vector<Argument> arguments;
  std::vector<FieldArgument> fields;

  bool operator==(const CallSyntax&) const = default;
  [[nodiscard]] const Expr* find(Param param) const;
  /// Keeps the arguments in order, and drops a default.
  void set(Param param, Expr value);
};

struct Statement {
  enum class Kind : uint8_t { Call, While, Repeat, For, Return };

  Kind kind = Kind::Call;
  int line = 0;
  /// The call, or the Iterate that a `while` tests.
  CallSyntax call;
  /// `repeat` runs from 0.
  Expr from;
  Expr to;
  std::string indexName;
  std::vector<Statement> body;
};

using Program = std::vector<Statement>;

/// Ignores line numbers.
bool sameProgram(const Program& left, const Program& right);

/// Visits every statement, loops before their bodies.
template <class Statements, class Visit>
void forEachStatement(Statements& program, const Visit& visit) {
  for (auto& statement : program) {
    visit(statement);
    forEachStatement(statement.body, visit);
  }
}

template <class Statements, class Visit>
void forEachCall(Statements& program, const Visit& visit) {
  forEachStatement(program, [&](auto& statement) {
    if (statement.kind == Statement::Kind::Call || statement.kind == Statement::Kind::While) {
      visit(statement.call, statement.line);
    }
  });
}

}  // namespace kfcheck
