#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "harness/checks/reach.h"
#include "harness/support/process.h"
#include "harness/triage/effort.h"

namespace kfcheck {

/// What a worker and its parent can both see.
struct WorkerState {
  std::atomic<bool> mustStop{false};
  /// It has found a new error, and has stopped for that.
  std::atomic<bool> hasFailed{false};
  Reach reach;
  uint64_t dropped = 0;
  /// How far a slice of fuzzing has gone past the effort that it was given.
  Effort overrun = 0;
  /// The input in hand, in case the worker dies of it.
  size_t inputBytes = 0;
  std::array<uint8_t, 4096> input{};
};

struct WorkerMessage {
  enum class Kind : uint8_t {
    /// A scenario, with the names of what it added to the worker's triage as the label.
    News,
    /// The same, for a run on the old code.
    NewsOfOldCode,
    /// A fuzzer's input that reached something new, with its file name as the label.
    Input,
    /// The lines that were executed of the file that the label names.
    Coverage,
  };

  Kind kind;
  std::string label;
  std::string text;
};

/// A child process that inherits the loaded code under test. libFuzzer can be run only once in a process, so each slice
/// of a search gets a new one. What it has sent survives its death.
class Worker {
 public:
  explicit Worker(const std::function<void(Worker&)>& body);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] WorkerState& state() const { return *state_; }

  // For the child.

  void send(const WorkerMessage& message) const;

  // For the parent.

  /// The messages that have come since the last call.
  std::vector<WorkerMessage> receive();
  Child& process() { return *process_; }

 private:
  WorkerState* state_;
  /// A file in memory, to which the child appends.
  int messages_;
  off_t received_ = 0;
  std::optional<Child> process_;
};

}  // namespace kfcheck
