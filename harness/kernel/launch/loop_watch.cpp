#include "harness/kernel/launch/loop_watch.h"

#include <xxhash.h>

namespace kfcheck::kernel {
namespace {

constexpr uint64_t kTurnsBetweenWatches = 8191;
constexpr uint64_t kTurnsToReturn = 512;
/// A function with no loop of its own can call another twice with the same stack. None does it this often.
constexpr uint64_t kReturnsOfAnEndlessLoop = 64;

}  // namespace

void LoopWatch::noteGlobalLoad(Address address) {
  spins_.noteGlobalLoad(address);
  noteOutsideValue();
}

void LoopWatch::noteChange(std::span<const std::byte> variable, const std::byte* value) {
  spins_.noteChange(variable, value);
  watched_ = nullptr;
}

void LoopWatch::noteProgress() {
  spins_.noteProgress();
  core_.beginPoll();
}

LoopWatch::Verdict LoopWatch::atTopOfLoop(LoopState* loop, std::span<const std::byte> stack) {
  ++turns_;
  if (loop == nullptr) {
    return Verdict::GoesOn;
  }
  spins_.atTopOfLoop(core_, *loop, stack);
  if (turns_ > watchedUntil_ && turns_ % kTurnsBetweenWatches == 0) {
    watched_ = loop;
    watchedState_ = XXH3_64bits(stack.data(), stack.size());
    returns_ = 0;
    usedOutsideValue_ = false;
  } else if (loop != watched_ || turns_ > watchedUntil_ || XXH3_64bits(stack.data(), stack.size()) != watchedState_) {
    return Verdict::GoesOn;
  }
  watchedUntil_ = turns_ + kTurnsToReturn;
  if (++returns_ < kReturnsOfAnEndlessLoop) {
    return Verdict::GoesOn;
  }
  // After a write, a poll gets a few turns to see it.
  returns_ -= 4;
  return usedOutsideValue_ ? Verdict::Polls : Verdict::Endless;
}

}  // namespace kfcheck::kernel
