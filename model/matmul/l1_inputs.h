// With the SSBuffer transport, a vector core copies its inputs from UB into L1 itself, whole and as NZ.
#pragma once

#include "model/machine/chip.h"
#include "model/machine/events.h"
#include "model/matmul/scale_matrix.h"

namespace kfcheck {

constexpr std::array kL1InputRoles{Role::A, Role::B, Role::Bias, Role::ScaleA, Role::ScaleB};

/// The vector core raises it behind its copies. It is the engine that waits for it.
constexpr EventId inputsInL1Flag(CoreId core) { return pairFlag(0, core); }

/// All objects and both cores use the same room, one run after another. It lies behind the chip's L1, so that it never
/// meets a scenario's TSCM tensors, which the vendor's allocator would keep clear of it.
constexpr Range kL1InputRoom{{kAscend3510.l1Bytes}, kAscend3510.l1Bytes};

/// By role, as offsets in L1. Empty for an operand that does not come from UB.
using L1Inputs = std::array<Range, kRoleCount>;

/// The flag that tells the engine when a vector core has filled a tensor in TSCM. A kernel has it from the tensor's
/// queue. A scenario has no queues, so here it follows from the tensor's place.
constexpr uint8_t queueFlagOf(uint64_t l1Offset) { return static_cast<uint8_t>(6 + l1Offset / kCopyBlockBytes % 5); }

constexpr int64_t elementsInL1(Role role, ElementType type, Shape single) {
  const int64_t side = isScale(role) ? kFractalSide : std::max(kFractalSide, elementsPerBlock(type));
  const auto padded = [&](int64_t extent) { return roundUp(std::max<int64_t>(extent, 0), side); };
  if (isScale(role)) {
    return cappedProduct(padded(linesOf(role, single)), 2 * std::max<int64_t>(pairsOf(single), 0));
  }
  return role == Role::Bias ? padded(single.n)
                            : cappedProduct(padded(role == Role::A ? single.m : single.n), padded(single.k));
}

/// The inputs follow each other, so a tiling with another size for A moves B.
constexpr L1Inputs l1InputsOf(const Signature& types, const Tiling& tiling) {
  L1Inputs buffers{};
  Address next = kL1InputRoom.begin;
  for (const Role role : kL1InputRoles) {
    if (const OperandType type = types.operand(role); type.position == Position::Ub) {
      buffers[ordinal(role)] = {next, bytesOf(type.element, elementsInL1(role, type.element, Shape::of(tiling)))};
      next = buffers[ordinal(role)].end();
    }
  }
  return buffers;
}

}  // namespace kfcheck
