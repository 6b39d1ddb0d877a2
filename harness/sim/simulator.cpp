#include "harness/sim/simulator.h"

#include <algorithm>

namespace kfcheck {

Ending Simulator::run(Machine& machine) {
  machine_ = &machine;
  for (next_ = nextCore(); next_;) {
    Fiber& fiber = *fibers_[ordinal(*next_)];
    fiber.resume();
    if (fiber.finished()) {
      next_ = nextCore();
    }
  }
  return ending_;
}

void Simulator::unwind() {
  for (std::optional<Fiber>& fiber : fibers_) {
    fiber.reset();
  }
}

void Simulator::yield(CoreId core) {
  next_ = nextCore();
  if (next_ != core) {
    fibers_[ordinal(core)]->suspend();
  }
}

std::optional<CoreId> Simulator::nextCore() {
  for (;;) {
    if (machine_->halted() || ++steps_ > stepLimit_) {
      ending_ = machine_->halted() ? Ending::Halted : Ending::OutOfSteps;
      return std::nullopt;
    }
    std::array<Move, kCoreCount*(1 + kPipes.size())> moves;
    size_t count = 0;
    for (const CoreId id : kCores) {
      Core& core = machine_->core(id);
      if (isLive(id) && core.canRun()) {
        moves[count++] = {Move::Kind::Run, id};
      }
      for (const PipeId pipe : kPipes) {
        if (!core.pipe(pipe).empty()) {
          moves[count++] = {Move::Kind::Land, id, static_cast<uint32_t>(pipe)};
        }
      }
    }
    if (count == 0) {
      ending_ = std::any_of(kCores.begin(), kCores.end(), [&](CoreId core) { return isLive(core); })
                    ? Ending::Standstill
                    : Ending::Completed;
      return std::nullopt;
    }
    const std::optional<Move> move = chooser_.choose(std::span(moves).first(count), *machine_);
    if (!move) {
      ending_ = Ending::Abandoned;
      return std::nullopt;
    }
    if (move->kind == Move::Kind::Run) {
      return move->core;
    }
    if (move->kind == Move::Kind::Land) {
      machine_->land(move->core, static_cast<PipeId>(move->index));
    } else {
      Core& core = machine_->core(move->core);
      core.evict(core.cache().lines().at(move->index));
    }
  }
}

}  // namespace kfcheck
