// Whether a signal has asked kfcheck to stop, and how to wait without missing one.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <span>

namespace kfcheck {

/// Work was given up because of a signal.
class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted by a signal"; }
};

/// From now on SIGINT, SIGTERM and SIGHUP only make wasInterrupted() true. A later one of them takes the emergency
/// steps, and ends the process.
void handleInterrupts();
void setEmergencyExitStatus(int status);
/// The emergency exit also comes by itself, this long after the first signal. Zero, the default, is never.
void limitTimeAfterInterrupt(std::chrono::seconds limit);
/// For a forked child. Its parent decides when it stops, and says so with SIGTERM.
void leaveInterruptsToParent();

/// Cheap enough to ask for each case.
bool wasInterrupted();
void throwIfInterrupted();

using Deadline = std::chrono::steady_clock::time_point;

/// Sleeps until `isDone` holds, and returns false if the deadline comes first. It asks at the start, and then whenever
/// a child ends, an interrupt arrives or one of `readable` can be read.
bool waitUntil(const std::function<bool()>& isDone, Deadline deadline = Deadline::max(),
               std::span<const int> readable = {});

}  // namespace kfcheck
