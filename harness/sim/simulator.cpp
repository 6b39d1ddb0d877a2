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
  chooser_.runEnded(ending_);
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
    std::array<Move, kCoreCount*(kMostPieces + kPipes.size())> moves;
    size_t count = 0;
    for (const CoreId id : kCores) {
      Core& core = machine_->core(id);
      if (isLive(id) && core.canRun()) {
        moves[count++] = {Move::Kind::Run, id};
      }
      for (const PipeId pipe : kPipes) {
        if (core.pipe(pipe).empty()) {
          continue;
        }
        if (!landsInPieces(core.pipe(pipe))) {
          moves[count++] = {Move::Kind::Land, id, static_cast<uint32_t>(pipe)};
          continue;
        }
        for (uint32_t piece = 0; piece < kMessageBytes / pieceBytes_; ++piece) {
          if (!landedPieces_[ordinal(id)][piece]) {
            moves[count++] = {Move::Kind::LandPiece, id, piece};
          }
        }
      }
    }
    const auto goesOn = [&](CoreId core) { return machine_->core(core).giveLoopAnotherChance(); };
    if (count == 0 && std::any_of(kCores.begin(), kCores.end(), goesOn)) {
      continue;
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
    } else if (move->kind == Move::Kind::LandPiece) {
      landPiece(move->core, move->index);
    } else {
      Core& core = machine_->core(move->core);
      core.evict(core.cache().lines().at(move->index));
    }
  }
}

bool Simulator::landsInPieces(const Pipe& pipe) const {
  const Transfer* transfer = pieceBytes_ != 0 ? std::get_if<Transfer>(&pipe.front()) : nullptr;
  return transfer != nullptr && transfer->isPost;
}

void Simulator::landPiece(CoreId core, uint32_t piece) {
  Pipe& pipe = machine_->core(core).pipe(PipeId::Mte3);
  const auto& post = std::get<Transfer>(pipe.front());
  const size_t offset = size_t{piece} * pieceBytes_;
  machine_->memory().write(post.destination + offset, std::span(post.data).subspan(offset, pieceBytes_),
                           {.core = core, .byDma = true});
  if (auto& landed = landedPieces_[ordinal(core)]; landed.set(piece).count() * pieceBytes_ == kMessageBytes) {
    landed.reset();
    pipe.pop();
  }
}

}  // namespace kfcheck
