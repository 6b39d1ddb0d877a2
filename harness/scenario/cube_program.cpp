// Changes that leave a cube program well-formed.
#include "harness/scenario/cube_program.h"

#include <algorithm>

namespace kfcheck {
namespace {

/// Counts `step` down over the possible changes, and makes the one at which it runs out.
bool simplifyBlock(std::vector<CubeStatement>& block, int64_t& step) {
  for (auto statement = block.begin(); statement != block.end(); ++statement) {
    if (step-- == 0) {
      block.erase(statement);
      return true;
    }
    if (step < std::ssize(statement->arguments)) {
      statement->arguments.erase(statement->arguments.begin() + step);
      return true;
    }
    step -= std::ssize(statement->arguments);
    for (TensorArgument& tensor : statement->tensors) {
      if (tensor.offset != Expr{} && step-- == 0) {
        tensor.offset = {};
        return true;
      }
    }
    Expr& end = statement->to;
    if (statement->from == Expr{} && end.isConstant() && end.value > 1 && step-- == 0) {
      end.value /= 2;
      return true;
    }
    if (simplifyBlock(statement->body, step)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::string_view name(SyncStatement::Kind kind) {
  constexpr std::array<std::string_view, 6> kNames{"PipeBarrier",      "SetFlag",           "WaitFlag",
                                                   "CrossCoreSetFlag", "CrossCoreWaitFlag", "SyncAll"};
  return kNames[ordinal(kind)];
}

bool usesPipeFlags(const std::vector<CubeStatement>& statements) {
  bool uses = false;
  forEachStatement(statements, [&](const CubeStatement& statement) {
    using enum SyncStatement::Kind;
    uses = uses || (statement.sync && (statement.sync->kind == SetFlag || statement.sync->kind == WaitFlag));
  });
  return uses;
}

bool simplifyCubeProgram(CubeProgram& program, int64_t step) {
  for (const CoreId core : {CoreId::Aic, CoreId::Aiv0, CoreId::Aiv1}) {
    if ((core != CoreId::Aiv1 || !program.sameOnBoth) && simplifyBlock(program.of(core), step)) {
      if (program.sameOnBoth) {
        program.of(CoreId::Aiv1) = program.of(CoreId::Aiv0);
      }
      return true;
    }
  }
  for (CubeTensor& tensor : program.tensors) {
    if (tensor.offset && step-- == 0) {
      tensor.offset.reset();
      return true;
    }
  }
  const size_t declared = program.tensors.size();
  if (step == 0) {
    dropUnusedTensors(program);
  }
  return program.tensors.size() < declared;
}

void dropUnusedTensors(CubeProgram& program) {
  std::vector<CubeTensor> used;
  std::vector<std::optional<TensorId>> renamed(program.tensors.size());
  const auto forEachArgument = [&](const auto& visit) {
    for (const CoreId core : kCores) {
      forEachStatement(program.of(core), [&](CubeStatement& statement) {
        std::for_each(statement.tensors.begin(), statement.tensors.end(), visit);
      });
    }
  };
  forEachArgument([&](const TensorArgument& argument) { renamed[ordinal(argument.tensor)].emplace(); });
  for (size_t i = 0; i < renamed.size(); ++i) {
    if (renamed[i]) {
      renamed[i] = static_cast<TensorId>(used.size());
      used.push_back(std::move(program.tensors[i]));
    }
  }
  forEachArgument([&](TensorArgument& argument) { argument.tensor = *renamed[ordinal(argument.tensor)]; });
  program.tensors = std::move(used);
}

}  // namespace kfcheck
