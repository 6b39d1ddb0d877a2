#include "fuzz/campaign/input_queue.h"

namespace kfcheck {

void InputQueue::addOld(std::string bytes, Effort effort) {
  constexpr int64_t kTurnsAssumed = 3;
  entries_.push_back({std::move(bytes), kTurnsAssumed});
  schedule(entries_.size() - 1, effort);
}

void InputQueue::addNew(std::string bytes, Effort effort) {
  entries_.push_back({std::move(bytes)});
  schedule(entries_.size() - 1, effort);
}

const std::string& InputQueue::beginTurn() {
  current_ = waiting_.top();
  waiting_.pop();
  return entries_[current_.second].bytes;
}

void InputQueue::endTurn(Effort effort, bool foundNews) {
  entries_[current_.second].turnsInVain += foundNews ? 0 : 1;
  schedule(current_.second, effort);
}

void InputQueue::schedule(size_t index, Effort effort) {
  // By chance, so that a short slice does not mutate only the cheapest inputs.
  constexpr int64_t kLongestWait = 64;
  waiting_.emplace(current_.first + effort * (1 + entries_[index].turnsInVain) * choices_.between(1, kLongestWait),
                   index);
}

}  // namespace kfcheck
