#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

using Arguments = std::initializer_list<std::pair<Param, int64_t>>;

/// Appends statements to one core's program.
class ProgramWriter {
 public:
  ProgramWriter(Scenario& scenario, CoreId core) : scenario_(scenario), block_(&scenario.programs[ordinal(core)]) {}

  /// The object of the calls that follow.
  void turnTo(InstanceId object) { object_ = object; }
  /// A tensor's name ends in the number of that object.
  TensorArgument tensor(std::string_view stem, int64_t offset = 0);
  TensorDecl& declaration(const TensorArgument& tensor) { return scenario_.tensors[ordinal(tensor.tensor)]; }

  CallSyntax& call(Op op, std::initializer_list<TensorArgument> tensors = {}, Arguments arguments = {});

  template <class Body>
  void repeat(int64_t times, Body body) {
    if (times == 1) {
      body();
    } else {
      nest({.kind = Statement::Kind::Repeat, .to = Expr::constant(times)}, body);
    }
  }
  template <class Body>
  void whileIterate(bool sync, Body body) {
    nest({.kind = Statement::Kind::While, .call = syntax(Op::Iterate, {}, {{Param::Sync, sync}})}, body);
  }

 private:
  [[nodiscard]] CallSyntax syntax(Op op, std::initializer_list<TensorArgument> tensors, Arguments arguments) const;

  template <class Body>
  void nest(Statement loop, Body body) {
    Program* outer = block_;
    block_ = &loop.body;
    body();
    block_ = outer;
    block_->push_back(std::move(loop));
  }

  Scenario& scenario_;
  Program* block_;
  InstanceId object_{};
};

}  // namespace kfcheck
