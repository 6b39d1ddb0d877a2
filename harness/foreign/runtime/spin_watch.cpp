#include "harness/foreign/runtime/spin_watch.h"

#include <xxhash.h>

#include <bit>
#include <utility>

#include "harness/foreign/runtime/private_memory.h"

namespace kfcheck {

void SpinWatch::atTopOfLoop(Core& core, LoopState& loop, std::span<const std::byte> stack) {
  const bool looked = std::exchange(loop.globalLoads, globalLoads_) != globalLoads_;
  if (std::exchange(loop.generation, generation_) != generation_) {
    loop.variables = 0;
    loop.turns = 0;
    return;
  }
  if (!looked) {
    return;
  }
  const uint64_t variables = XXH3_64bits_withSeed(stack.data(), stack.size(), changes_);
  if (loop.variables != variables) {
    // A loop that alternates between the rings takes several turns to come back, so the mark is moved ever more rarely.
    loop.variables = std::has_single_bit(++loop.turns) ? variables : loop.variables;
    if (loop.turns < countedTurns_) {
      return;
    }
    constexpr uint64_t kTurnsToSeeEverything = 8;
    countedTurns_ = kTurnsToSeeEverything;
  }
  core.note(Operation::Spin, hostRange(stack.data(), stack.size()));
  core.awaitChange();
  // The loops round this one have lost the lines that they polled, and so start afresh.
  core.beginPoll();
  loop.generation = ++generation_;
  loop.variables = variables;
  loop.turns = 2;
}

}  // namespace kfcheck
