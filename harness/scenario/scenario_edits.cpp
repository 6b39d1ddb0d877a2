#include "harness/scenario/scenario_edits.h"

namespace kfcheck {
namespace {

bool hasCall(const Statement& statement) {
  return statement.kind == Statement::Kind::Call || statement.kind == Statement::Kind::While;
}

template <class Visit>
void forEveryCall(Scenario& scenario, const Visit& visit) {
  for (Program& program : scenario.programs) {
    forEachCall(program, [&](CallSyntax& call, int) { visit(call); });
  }
}

template <class Visit>
void forEveryTensorId(Scenario& scenario, const Visit& visit) {
  forEveryCall(scenario, [&](CallSyntax& call) {
    for (TensorArgument& argument : call.tensors) {
      visit(argument.tensor);
    }
    for (FieldArgument& field : call.fields) {
      if (field.tensor) {
        visit(*field.tensor);
      }
    }
  });
}

bool removeFrom(Program& block, const std::function<bool(const CallSyntax&)>& unwanted) {
  bool removed = std::erase_if(block, [&](const Statement& statement) {
                   return hasCall(statement) && unwanted(statement.call);
                 }) != 0;
  for (Statement& statement : block) {
    removed = removeFrom(statement.body, unwanted) || removed;
  }
  return removed;
}

/// Gives the outermost index a value. Those of deeper loops move up.
void bindOutermostIndex(Expr& expr, int64_t value) {
  if (expr.kind == Expr::Kind::Index) {
    expr = expr.value == 0 ? Expr::constant(value) : Expr{Expr::Kind::Index, expr.value - 1, {}};
    return;
  }
  bool constant = true;
  for (Expr& operand : expr.operands) {
    bindOutermostIndex(operand, value);
    constant = constant && operand.isConstant();
  }
  if (const std::optional<int64_t> folded = constant ? evaluate(expr, {}) : std::nullopt) {
    expr = Expr::constant(*folded);
  }
}

void bindOutermostIndex(Program& body, int64_t value) {
  forEachStatement(body, [&](Statement& statement) {
    bindOutermostIndex(statement.from, value);
    bindOutermostIndex(statement.to, value);
    for (TensorArgument& argument : statement.call.tensors) {
      bindOutermostIndex(argument.offset, value);
    }
    for (Argument& argument : statement.call.arguments) {
      bindOutermostIndex(argument.value, value);
    }
    for (FieldArgument& field : statement.call.fields) {
      bindOutermostIndex(field.value, value);
    }
  });
}

}  // namespace

bool removeCalls(Scenario& scenario, const std::function<bool(const CallSyntax&)>& unwanted) {
  const bool first = removeFrom(scenario.programs[0], unwanted);
  return removeFrom(scenario.programs[1], unwanted) || first;
}

bool removeObject(Scenario& scenario, InstanceId object) {
  if (scenario.objects.size() == 1) {
    return false;
  }
  removeCalls(scenario, [&](const CallSyntax& call) { return specOf(call.op).onObject() && call.object == object; });
  forEveryCall(scenario, [&](CallSyntax& call) {
    call.object = call.object > object ? static_cast<InstanceId>(ordinal(call.object) - 1) : call.object;
  });
  scenario.objects.erase(scenario.objects.begin() + static_cast<ptrdiff_t>(object));
  return true;
}

bool removeUnusedTensors(Scenario& scenario) {
  std::vector<bool> used(scenario.tensors.size());
  forEveryTensorId(scenario, [&](TensorId id) { used[ordinal(id)] = true; });
  std::vector<TensorDecl> kept;
  std::vector<TensorId> renumbered;
  for (size_t id = 0; id < used.size(); ++id) {
    renumbered.push_back(static_cast<TensorId>(kept.size()));
    if (used[id]) {
      kept.push_back(scenario.tensors[id]);
    }
  }
  forEveryTensorId(scenario, [&](TensorId& id) { id = renumbered[ordinal(id)]; });
  scenario.tensors = std::move(kept);
  return scenario.tensors.size() != used.size();
}

bool unrollOnce(Program& block, size_t index, bool insideFor) {
  Statement loop = std::move(block[index]);
  if (loop.kind == Statement::Kind::For) {
    if (insideFor || !loop.from.isConstant()) {
      return false;
    }
    bindOutermostIndex(loop.body, loop.from.value);
  } else if (loop.kind == Statement::Kind::While) {
    loop.body.insert(loop.body.begin(), Statement{.line = loop.line, .call = loop.call});
  }
  const auto place = block.erase(block.begin() + static_cast<ptrdiff_t>(index));
  block.insert(place, loop.body.begin(), loop.body.end());
  return true;
}

bool simplifySignature(Signature& signature, size_t step) {
  const Signature before = signature;
  constexpr size_t kTraits = 4;
  const std::array operands{&signature.a, &signature.b, &signature.c, &signature.bias};
  if (step < operands.size() * kTraits) {
    OperandType& operand = *operands[step / kTraits];
    operand.position = step % kTraits == 0 ? Position::Gm : operand.position;
    operand.format = step % kTraits == 1 ? Format::Nd : operand.format;
    operand.isTrans = step % kTraits != 2 && operand.isTrans;
    operand.ibShare = step % kTraits != 3 && operand.ibShare;
  } else if (step == operands.size() * kTraits) {
    signature.config = {.enableInit = before.config.enableInit, .isNBatch = before.config.isNBatch};
  } else if (step + 1 < kSignatureSimplifications) {
    signature.config = {};
  } else {
    signature.a.element = signature.b.element = ElementType::Half;
    signature.c.element = signature.bias.element = ElementType::Float;
  }
  return signature != before;
}

CallSyntax* nthCall(Program& program, size_t index) {
  CallSyntax* found = nullptr;
  forEachCall(program, [&](CallSyntax& call, int) { found = index-- == 0 ? &call : found; });
  return found;
}

Statement* nthRepeat(Program& program, size_t index) {
  Statement* found = nullptr;
  forEachStatement(program, [&](Statement& statement) {
    if (statement.kind == Statement::Kind::Repeat && statement.to.isConstant() && index-- == 0) {
      found = &statement;
    }
  });
  return found;
}

}  // namespace kfcheck
