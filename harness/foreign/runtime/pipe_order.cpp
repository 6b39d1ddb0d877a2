#include "harness/foreign/runtime/pipe_order.h"

#include <algorithm>

namespace kfcheck {

std::optional<PipeId> queueOf(hook::Pipe pipe) {
  if (pipe == hook::Pipe::Mte3 || pipe == hook::Pipe::Fix) {
    return pipe == hook::Pipe::Fix ? PipeId::Fix : PipeId::Mte3;
  }
  return std::nullopt;
}

void PipeOrder::Knowledge::add(const Knowledge& other) {
  flagWaits = std::max(flagWaits, other.flagWaits);
  for (size_t pipe = 0; pipe < periods.size(); ++pipe) {
    periods[pipe] = std::max(periods[pipe], other.periods[pipe]);
  }
  for (size_t queue = 0; queue < tickets.size(); ++queue) {
    tickets[queue] = std::max(tickets[queue], other.tickets[queue]);
  }
}

PipeOrder::Knowledge PipeOrder::knownTo(hook::Pipe pipe) const {
  Knowledge knowledge = known_[ordinal(pipe)];
  knowledge.add(known_[ordinal(hook::Pipe::Scalar)]);
  return knowledge;
}

PipeOrder::Knowledge PipeOrder::afterAllOf(Core& core, hook::Pipe pipe) const {
  Knowledge knowledge = knownTo(pipe);
  knowledge.periods[ordinal(pipe)] = period_;
  if (const std::optional<PipeId> queue = queueOf(pipe)) {
    knowledge.tickets[ordinal(*queue)] = core.pipe(*queue).lastIssued();
  }
  return knowledge;
}

bool PipeOrder::setFlag(Core& core, hook::Pipe from, hook::Pipe to, uint32_t id) {
  const bool isClear =
      std::none_of(flags_.begin(), flags_.end(), [&](const Flag& each) { return each.is(from, to, id); });
  flags_.push_back({from, to, id, afterAllOf(core, from)});
  ++period_;
  return isClear;
}

bool PipeOrder::waitFlag(Core& core, hook::Pipe from, hook::Pipe to, uint32_t id) {
  const auto flag = std::find_if(flags_.begin(), flags_.end(), [&](const Flag& each) { return each.is(from, to, id); });
  if (flag == flags_.end()) {
    return false;
  }
  known_[ordinal(to)].add(flag->carried);
  flags_.erase(flag);
  awaitTurn(core, hook::Pipe::Scalar);
  return true;
}

void PipeOrder::barrierOnAll(Core& core) {
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
    known_[ordinal(hook::Pipe::Scalar)].add(afterAllOf(core, static_cast<hook::Pipe>(pipe)));
  }
  ++period_;
  for (const PipeId queue : kPipes) {
    core.drain(queue);
  }
}

void PipeOrder::waitForOtherCore(hook::Pipe pipe) { known_[ordinal(pipe)].flagWaits = lastFlagWait_ = ++flagWaits_; }

void PipeOrder::awaitTurn(Core& core, hook::Pipe pipe) const {
  for (const PipeId queue : kPipes) {
    // A queue keeps its own order.
    if (queue != queueOf(pipe)) {
      core.awaitLanded(queue, known_[ordinal(pipe)].tickets[ordinal(queue)]);
    }
  }
}

void PipeOrder::forgetUsesOf(Range range) {
  std::erase_if(uses_, [&](const Use& use) { return use.range.overlaps(range); });
}

std::optional<hook::Pipe> PipeOrder::use(hook::Pipe pipe, Range range, Access kind) {
  std::optional<hook::Pipe> overtaken;
  for (const Use& earlier : uses_) {
    const size_t other = ordinal(earlier.pipe);
    const uint64_t finished =
        std::max(known_[ordinal(pipe)].periods[other], known_[ordinal(hook::Pipe::Scalar)].periods[other]);
    // The scalar unit has the value of a load before it goes on.
    const bool isDone =
        earlier.period <= finished || (earlier.pipe == hook::Pipe::Scalar && earlier.kind == Access::Load);
    if (!isDone && earlier.pipe != pipe && (kind == Access::Store || earlier.kind == Access::Store) &&
        earlier.range.overlaps(range)) {
      overtaken = earlier.pipe;
    }
  }
  if (Use* last = uses_.empty() ? nullptr : &uses_.back();
      last != nullptr && last->pipe == pipe && last->kind == kind && last->period == period_ &&
      range.begin <= last->range.end() && last->range.begin <= range.end()) {
    const Address begin = std::min(range.begin, last->range.begin);
    last->range = {begin, std::max(range.end(), last->range.end()) - begin};
    return overtaken;
  }
  if (uses_.size() == kUsesKept) {
    uses_.erase(uses_.begin());
  }
  uses_.push_back({pipe, range, kind, period_});
  return overtaken;
}

}  // namespace kfcheck
