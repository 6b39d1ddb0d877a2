// What must still happen when a signal ends the process at once, so that no destructor runs.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>

namespace kfcheck {

/// Holds back every signal for as long as it lives.
class SignalBlock {
 public:
  SignalBlock();
  SignalBlock(const SignalBlock&) = delete;
  SignalBlock& operator=(const SignalBlock&) = delete;
  ~SignalBlock();

 private:
  sigset_t before_{};
};

/// A step for an emergency exit of the process that made this object. The step runs in a signal handler, so it must
/// not allocate or throw.
class EmergencyStep {
 public:
  explicit EmergencyStep(std::function<void()> step);
  EmergencyStep(const EmergencyStep&) = delete;
  EmergencyStep& operator=(const EmergencyStep&) = delete;
  ~EmergencyStep();

  /// Runs the steps of this process, the newest first.
  static void runAll();

 private:
  std::function<void()> step_;
  pid_t owner_;
};

}  // namespace kfcheck
