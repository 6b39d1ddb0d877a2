// With the SSBuffer transport, a vector core copies its inputs from UB into L1 itself, whole and as NZ.
#pragma once

#include "model/machine/chip.h"
#include "model/machine/events.h"
#include "model/matmul/addressing.h"

namespace kfcheck {

constexpr std::array<Role, 3> kL1InputRoles{Role::A, Role::B, Role::Bias};

/// The vector core raises it behind its copies. It is the engine that waits for it.
constexpr EventId inputsInL1Flag(CoreId core) { return pairFlag(0, core); }

/// All objects and both cores use the same room, one run after another. It lies behind the chip's L1, so that it never
/// meets a scenario's TSCM tensors, which the vendor's allocator would keep clear of it.
constexpr Range kL1InputRoom{{kAscend3510.l1Bytes}, kAscend3510.l1Bytes};

/// By role, as offsets in L1. Empty for an operand that does not come from UB.
using L1Inputs = std::array<Range, kRoleCount>;

/// The inputs follow each other, so a tiling with another size for A moves B.
constexpr L1Inputs l1InputsOf(const Signature& types, const Tiling& tiling) {
  L1Inputs buffers{};
  Address next = kL1InputRoom.begin;
  for (const Role role : kL1InputRoles) {
    const OperandType type = types.operand(role);
    const int64_t side = std::max(kFractalSide, elementsPerBlock(type.element));
    const auto padded = [&](int64_t extent) { return roundUp(std::max<int64_t>(extent, 0), side); };
    const int64_t elements = role == Role::Bias
                                 ? padded(tiling.singleCoreN)
                                 : cappedProduct(padded(role == Role::A ? tiling.singleCoreM : tiling.singleCoreN),
                                                 padded(tiling.singleCoreK));
    if (type.position == Position::Ub) {
      buffers[ordinal(role)] = {next, bytesOf(type.element, elements)};
      next = buffers[ordinal(role)].end();
    }
  }
  return buffers;
}

}  // namespace kfcheck
