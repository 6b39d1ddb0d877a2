#include "harness/support/interrupt.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "harness/support/emergency.h"
#include "harness/support/resource_error.h"

namespace kfcheck {
namespace {

/// `timeout` and some CI runners send each signal twice: to the process, and to its group.
constexpr std::chrono::seconds kSameInterrupt{1};

std::atomic<bool> interruptArrived{false};
Deadline firstInterruptAt;
std::atomic<unsigned> secondsAfterInterrupt{0};
std::atomic<int> emergencyStatus{EXIT_FAILURE};
/// An eventfd by which the handlers wake waitUntil(), whichever thread they run on.
std::atomic<int> wakeDescriptor{-1};

void setHandler(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_NOCLDSTOP;
  sigfillset(&action.sa_mask);
  sigaction(signal, &action, nullptr);
}

void unblockSignal(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  sigprocmask(SIG_UNBLOCK, &one, nullptr);
}

void wakeWaiter(int /*signal*/) {
  const int error = errno;
  eventfd_write(wakeDescriptor, 1);
  errno = error;
}

[[noreturn]] void exitInEmergency(int /*signal*/) {
  EmergencyStep::runAll();
  _exit(emergencyStatus);
}

void onInterrupt(int signal) {
  const Deadline now = std::chrono::steady_clock::now();
  if (!interruptArrived.exchange(true)) {
    firstInterruptAt = now;
    alarm(secondsAfterInterrupt);
  } else if (now - firstInterruptAt > kSameInterrupt) {
    exitInEmergency(signal);
  }
  wakeWaiter(signal);
}

/// A forked process needs a descriptor of its own, or it would take its parent's wake-ups.
void prepareToWait() {
  static pid_t preparedIn = 0;
  if (preparedIn == getpid()) {
    return;
  }
  const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor < 0) {
    throw ResourceError(std::string("cannot wait for a process: ") + std::strerror(errno) + ". Raise ulimit -n");
  }
  wakeDescriptor = descriptor;
  setHandler(SIGCHLD, wakeWaiter);
  unblockSignal(SIGCHLD);
  preparedIn = getpid();
}

}  // namespace

void handleInterrupts() {
  setHandler(SIGALRM, exitInEmergency);
  setHandler(SIGINT, onInterrupt);
  setHandler(SIGTERM, onInterrupt);
  // A campaign under nohup must outlast its terminal.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
    setHandler(SIGHUP, onInterrupt);
  }
}

void setEmergencyExitStatus(int status) { emergencyStatus = status; }

void limitTimeAfterInterrupt(std::chrono::seconds limit) {
  secondsAfterInterrupt = static_cast<unsigned>(limit.count());
  if (wasInterrupted()) {
    alarm(secondsAfterInterrupt);
  }
}

void leaveInterruptsToParent() {
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  std::signal(SIGALRM, SIG_DFL);
  setHandler(SIGTERM, [](int signal) {
    EmergencyStep::runAll();
    std::signal(signal, SIG_DFL);
    raise(signal);
  });
}

bool wasInterrupted() { return interruptArrived.load(std::memory_order_relaxed); }

void throwIfInterrupted() {
  if (wasInterrupted()) {
    throw Interrupted();
  }
}

bool waitUntil(const std::function<bool()>& isDone, Deadline deadline, std::span<const int> readable) {
  prepareToWait();
  std::vector<pollfd> descriptors{{wakeDescriptor, POLLIN, 0}};
  for (const int descriptor : readable) {
    descriptors.push_back({descriptor, POLLIN, 0});
  }
  while (!isDone()) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) {
      return false;
    }
    poll(descriptors.data(), descriptors.size(), static_cast<int>(std::min<int64_t>(left.count(), INT_MAX)));
    eventfd_t wakeUps = 0;
    eventfd_read(wakeDescriptor, &wakeUps);
  }
  return true;
}

}  // namespace kfcheck
