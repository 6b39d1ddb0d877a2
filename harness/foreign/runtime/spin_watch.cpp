#include "harness/foreign/runtime/spin_watch.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "harness/foreign/runtime/private_memory.h"

namespace kfcheck {

void SpinWatch::noteGlobalLoad(Address address) {
  ++globalLoads_;
  if (counts_ == Counts::Long) {
    return;
  }
  const std::span recent = std::span(addresses_).first(std::min(addressesSeen_, addresses_.size()));
  if (std::find(recent.begin(), recent.end(), address) == recent.end()) {
    addresses_[addressesSeen_++ % addresses_.size()] = address;
    lastNewLoad_ = globalLoads_;
  }
}

void SpinWatch::noteChange(std::span<const std::byte> variable, const std::byte* value) {
  const uint64_t place = hostRange(variable.data(), 0).begin.value;
  changes_ += XXH3_64bits_withSeed(value, variable.size(), place) -
              XXH3_64bits_withSeed(variable.data(), variable.size(), place);
}

void SpinWatch::atTopOfLoop(Core& core, LoopState& loop, std::span<const std::byte> stack) {
  constexpr uint64_t kTurnsOfLongCount = 4096;
  constexpr uint64_t kTurnsOfShortCount = 3;
  // A loop that copies a struct counts its turns too, but it moves on to new addresses.
  const bool standsStill = lastNewLoad_ <= loop.globalLoads;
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
  const bool counts = loop.variables != variables;
  bool isGuess = false;
  if (counts) {
    // A loop that alternates between the rings takes several turns to come back, so the mark is moved ever more rarely.
    loop.variables = std::has_single_bit(++loop.turns) ? variables : loop.variables;
    const bool isShort = counts_ != Counts::Long && standsStill && &loop != doubted_;
    if (loop.turns < (isShort ? kTurnsOfShortCount : kTurnsOfLongCount)) {
      return;
    }
    isGuess = isShort && counts_ == Counts::GuessedShort;
    // Once one counting loop has gone on for so long, the others are not waited out.
    counts_ = std::max(counts_, Counts::GuessedShort);
  }
  core.note(Operation::Spin, hostRange(stack.data(), stack.size()));
  core.awaitChange({.mayEndByItself = isGuess});
  doubted_ = core.polledLineChanged() ? doubted_ : &loop;
  // The loops round this one have lost the lines that they polled, and so start afresh.
  core.beginPoll();
  loop.generation = ++generation_;
  loop.variables = variables;
  // A counting loop gets all its turns again, because each of them may poll another ring.
  loop.turns = counts ? 0 : 2;
}

}  // namespace kfcheck
