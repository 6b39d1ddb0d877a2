#pragma once

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// Where a pointer argument leads. Work keeps it until it takes place, and then makes an operand of it.
struct Location {
  Space space{};
  DataType type{};
  /// An address in GM, or an offset in a buffer.
  int64_t at = 0;
  /// Whose UB it is, if not that of the core that issues the work.
  std::optional<CoreId> owner;

  static Location of(const Instruction& call, size_t index, Space space, DataType type) {
    return {space, type, space == Space::Gm ? static_cast<int64_t>(call.address(index).value) : call.offset(index)};
  }

  [[nodiscard]] CubeOperand in(Datapath& path) const {
    if (space == Space::Gm) {
      return path.global({static_cast<uint64_t>(at)}, type);
    }
    return space == Space::Ub && !owner ? path.state().view(space, type, at)
                                        : path.inBlock(owner.value_or(CoreId::Aic), space, type, at);
  }
};

constexpr CorePipe pipeBetween(Space to, Space from) {
  if (from == Space::Gm) {
    return CorePipe::Mte2;
  }
  if (from == Space::L0c || to == Space::FixpipeBuffer) {
    return CorePipe::Fix;
  }
  if (from == Space::Ub) {
    return to == Space::Ub ? CorePipe::Vector : CorePipe::Mte3;
  }
  return to == Space::Gm ? CorePipe::Mte3 : CorePipe::Mte1;
}

/// Issues `move(state, to, from)` to the pipe between the two.
template <class Move>
void issueMove(Issuer& core, const Location& to, const Location& from, Move move) {
  core.issue(pipeBetween(to.space, from.space),
             [to, from, move](Datapath& path) { move(path.state(), to.in(path), from.in(path)); });
}

}  // namespace kfcheck::kernel
