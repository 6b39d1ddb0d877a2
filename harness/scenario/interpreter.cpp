#include "harness/scenario/interpreter.h"

#include <fmt/core.h>

#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

class Interpreter {
 public:
  Interpreter(const Scenario& scenario, const CallHandler& handle) : scenario_(scenario), handle_(handle) {}

  /// Returns whether the program goes on.
  bool run(const Program& program) {
    return std::all_of(program.begin(), program.end(), [&](const Statement& statement) { return run(statement); });
  }

  [[nodiscard]] std::optional<int> endlessLine() const { return endlessLine_; }

 private:
  bool run(const Statement& statement) {
    switch (statement.kind) {
      case Statement::Kind::Call:
        handle_(resolve(statement));
        return true;
      case Statement::Kind::While:
        return runWhile(statement);
      case Statement::Kind::Return:
        return false;
      default:
        return runCounted(statement);
    }
  }

  // Every turn of a `while` makes the same calls, so one that keeps restarting its run does so for ever.
  bool runWhile(const Statement& loop) {
    constexpr int64_t kRunsBeforeEndless = 4;
    for (int64_t turns = 0;; ++turns) {
      const IterateResult result = handle_(resolve(loop));
      if (!result.more) {
        return true;
      }
      if (turns > kRunsBeforeEndless * result.tiles) {
        endlessLine_ = loop.line;
        return false;
      }
      if (!run(loop.body)) {
        return false;
      }
    }
  }

  bool runCounted(const Statement& loop) {
    const bool indexed = loop.kind == Statement::Kind::For;
    const int64_t end = valueOf(loop.to, loop.line);
    if (!indexed && end < 0) {
      fail(loop.line, fmt::format("cannot repeat {} times", end));
    }
    for (int64_t index = valueOf(loop.from, loop.line); index < end; ++index) {
      count(loop.line);
      if (indexed) {
        indices_.push_back(index);
      }
      if (!run(loop.body)) {
        return false;
      }
      if (indexed) {
        indices_.pop_back();
      }
    }
    return true;
  }

  Call resolve(const Statement& statement) {
    count(statement.line);
    const CallSyntax& syntax = statement.call;
    const CallSpec& spec = specOf(syntax.op);
    Call call{.op = syntax.op, .object = syntax.object, .line = statement.line};
    for (size_t i = 0; i < syntax.tensors.size(); ++i) {
      call.tensors[i] = {syntax.tensors[i].tensor,
                         within(syntax.tensors[i].offset, 0, INT32_MAX, "an offset", call.line)};
    }
    for (const std::vector<ParamSpec>* list : {&spec.templateParams, &spec.params}) {
      for (const ParamSpec& param : *list) {
        const Expr* given = syntax.find(param.param);
        call.values[ordinal(param.param)] =
            given != nullptr ? within(*given, param.min, param.max, param.name, call.line) : param.fallback.value_or(0);
      }
    }
    call.fields.reserve(syntax.fields.size());
    for (const FieldArgument& field : syntax.fields) {
      const int64_t value = syntax.op == Op::Init
                                ? within(field.value, INT32_MIN, INT32_MAX, tilingFields()[field.field], call.line)
                                : valueOf(field.value, call.line);
      call.fields.push_back({field.field, value, field.tensor});
    }
    return call;
  }

  int64_t within(const Expr& expr, int64_t min, int64_t max, std::string_view what, int line) {
    const int64_t value = valueOf(expr, line);
    if (value < min || value > max) {
      fail(line, fmt::format("{} is {}, outside its limit of {} to {}", what, value, min, max));
    }
    return value;
  }

  int64_t valueOf(const Expr& expr, int line) {
    if (expr.isConstant()) {
      return expr.value;
    }
    const std::optional<int64_t> value = evaluate(expr, indices_);
    if (!value) {
      fail(line, "the expression overflows or divides by zero");
    }
    return *value;
  }

  void count(int line) {
    if (++steps_ > limits::kCalls) {
      fail(line, fmt::format("a core makes more calls and loop turns than the limit of {}", limits::kCalls));
    }
  }

  [[noreturn]] void fail(int line, const std::string& cause) const { throw InputError(scenario_.file, line, cause); }

  const Scenario& scenario_;
  const CallHandler& handle_;
  std::vector<int64_t> indices_;
  int64_t steps_ = 0;
  std::optional<int> endlessLine_;
};

}  // namespace

OrgShape Call::orgShape() const {
  const bool brief = op == Op::SetOrgShapeMnk;
  return {int32(Param::M), int32(Param::N), int32(Param::K), int32(brief ? Param::K : Param::Kb),
          int32(brief ? Param::N : Param::Kc)};
}

WriteMode Call::writeMode() const { return {static_cast<Atomic>((*this)[Param::Atomic]), flag(Param::Sequential)}; }

BatchCall Call::batch() const {
  return {
      sync(),
      flag(Param::Wait),
      {int32(Param::BatchA), int32(Param::BatchB)},
      {writeMode(), flag(Param::PartialSum), {uint32(Param::StrideA), uint32(Param::StrideB), uint32(Param::StrideC)}}};
}

Role Call::inputRole() const {
  if (op == Op::SetScalarA || op == Op::SetScalarB) {
    return op == Op::SetScalarA ? Role::A : Role::B;
  }
  return *specOf(op).tensors[0].role;
}

Tiling Call::tiling(const ObjectDecl& declared) const {
  TilingSpec spec = declared.tiling;
  for (const FieldValue& field : fields) {
    spec[field.field] = static_cast<int32_t>(field.value);
  }
  return spec.complete(declared.signature);
}

std::string Call::print(const Scenario& scenario) const {
  const CallSpec& spec = specOf(op);
  CallSyntax syntax{.op = op, .object = object};
  for (size_t i = 0; i < spec.tensors.size(); ++i) {
    syntax.tensors.push_back({tensors[i].id, Expr::constant(tensors[i].offset)});
  }
  for (const std::vector<ParamSpec>* list : {&spec.templateParams, &spec.params}) {
    for (const ParamSpec& param : *list) {
      syntax.set(param.param, Expr::constant((*this)[param.param]));
    }
  }
  for (const FieldValue& field : fields) {
    syntax.fields.push_back({field.field, Expr::constant(field.value), field.tensor});
  }
  return printCall(scenario, syntax);
}

std::optional<int> interpret(const Scenario& scenario, CoreId core, const CallHandler& handle) {
  Interpreter interpreter(scenario, handle);
  interpreter.run(scenario.program(core));
  return interpreter.endlessLine();
}

}  // namespace kfcheck
