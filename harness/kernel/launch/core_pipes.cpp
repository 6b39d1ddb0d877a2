#include "harness/kernel/launch/core_pipes.h"

namespace kfcheck::kernel {

void CorePipes::push(CorePipe pipe, Item item) {
  item.issued = clock(CorePipe::Scalar);
  ++pending_;
  pendingUses_ += item.usesMemory ? 1 : 0;
  queues_[ordinal(pipe)].push_back(std::move(item));
}

void CorePipes::perform(CorePipe pipe, const Item& item) {
  const Flag::Raise* raise = item.awaited != nullptr ? &item.awaited->raised.front() : nullptr;
  if (raise != nullptr) {
    clock(pipe).join(raise->clock);
  }
  if (item.action) {
    item.action(clock(pipe), raise);
  }
  if (raise != nullptr && !item.awaited->staysRaised) {
    item.awaited->raised.pop_front();
  }
}

bool CorePipes::step(CorePipe pipe) {
  std::deque<Item>& queue = queues_[ordinal(pipe)];
  if (queue.empty() || !queue.front().isReady()) {
    return false;
  }
  const Item item = std::move(queue.front());
  queue.pop_front();
  --pending_;
  pendingUses_ -= item.usesMemory ? 1 : 0;
  clock(pipe).join(item.issued);
  perform(pipe, item);
  return true;
}

bool CorePipes::stepAll() {
  const size_t atFirst = pending_;
  for (size_t before = 0; pending_ != 0 && before != pending_;) {
    before = pending_;
    for (const CorePipe pipe : kQueuedPipes) {
      while (step(pipe)) {
      }
    }
  }
  return pending_ != atFirst;
}

}  // namespace kfcheck::kernel
