#pragma once

#include <queue>
#include <string>
#include <vector>

#include "harness/triage/effort.h"
#include "properties/generate/choices.h"

namespace kfcheck {

/// Decides which input is mutated next. After a turn an input waits, and it waits longer the more its mutations cost
/// and the more turns it has had in vain. So slow inputs do not take the time of the others, and new ones go first.
class InputQueue {
 public:
  explicit InputQueue(uint64_t seed) : choices_(seed) {}

  /// For an input of an earlier slice, which has had turns already.
  void addOld(std::string bytes, Effort effort);
  void addNew(std::string bytes, Effort effort);

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  /// Valid until the next addition. endTurn() must follow.
  const std::string& beginTurn();
  /// `effort` is the mean of the turn's mutations.
  void endTurn(Effort effort, bool foundNews);

 private:
  struct Entry {
    std::string bytes;
    int64_t turnsInVain = 0;
  };
  /// When an input is due, and its index.
  using Appointment = std::pair<Effort, size_t>;

  void schedule(size_t index, Effort effort);

  Choices choices_;
  std::vector<Entry> entries_;
  std::priority_queue<Appointment, std::vector<Appointment>, std::greater<>> waiting_;
  Appointment current_;
};

}  // namespace kfcheck
