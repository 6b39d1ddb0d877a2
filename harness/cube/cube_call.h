// One instruction of a cube program, with plain numbers for arguments.
#pragma once

#include "harness/scenario/cube_forms.h"
#include "model/cube/instructions.h"

namespace kfcheck {

struct CubeCall {
  CubeOp op{};
  std::vector<CubeOperand> operands;
  /// By struct of the instruction.
  std::array<FieldValues, 2> values{};

  template <class Params>
  [[nodiscard]] Params params(size_t group = 0) const {
    return paramsFrom<Params>(values[group]);
  }
  [[nodiscard]] std::optional<CubeOperand> optionalOperand(size_t index) const {
    return index < operands.size() ? std::optional(operands[index]) : std::nullopt;
  }
  [[nodiscard]] RegisterWrites registerWrites() const { return {values[1][0] != 0, values[1][1] != 0}; }
  [[nodiscard]] bool usesUnitFlag() const;
  /// What a DataCopy with no struct moves: its count, or else as much as both tensors hold.
  [[nodiscard]] int64_t copiedElements() const;
};

std::optional<Atomic> atomicSetBy(CubeOp op);

/// Throws CubeFault.
void execute(CubeState& state, const CubeCall& call);

/// A doubt about an instruction that kfcheck executes all the same.
struct Caveat {
  std::string_view subject;
  std::string_view cause;
};
std::optional<Caveat> caveatOf(Chip chip, const CubeCall& call);

}  // namespace kfcheck
