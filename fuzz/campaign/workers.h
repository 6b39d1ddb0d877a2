#pragma once

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <string>

#include "harness/checks/reach.h"

namespace kfcheck {

/// What a worker keeps up to date for its parent, in memory that both can see.
struct WorkerSlate {
  Reach reach;
  uint64_t dropped = 0;
  /// The input in hand, in case the worker dies of it.
  size_t inputBytes = 0;
  std::array<uint8_t, 4096> input{};
};

/// A child process that inherits the loaded headers. libFuzzer can be run only once in a process, so each stint of
/// fuzzing gets a new one.
class Worker {
 public:
  /// The child's end.
  class Link {
   public:
    Link(WorkerSlate& own, const std::atomic<bool>& stop, int pipe) : slate(own), stop_(stop), pipe_(pipe) {}
    [[nodiscard]] bool mustStop() const { return stop_.load(std::memory_order_relaxed); }
    void send(char kind, std::string_view text) const;
    [[noreturn]] static void finish();

    WorkerSlate& slate;

   private:
    const std::atomic<bool>& stop_;
    int pipe_;
  };
  using Receiver = std::function<void(char kind, std::string_view text)>;

  /// The kind of a message that tells of an exception, after which the worker has failed.
  static constexpr char kFault = '!';

  explicit Worker(const std::function<void(Link&)>& body);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// For poll().
  [[nodiscard]] int descriptor() const { return pipe_; }
  /// Passes on the messages that have come. Once the worker has ended, returns its status as waitpid() gives it.
  std::optional<int> drain(const Receiver& receive);
  void askToStop() { shared_->stop = true; }
  [[nodiscard]] const WorkerSlate& slate() const { return shared_->slate; }

 private:
  struct Shared {
    std::atomic<bool> stop{false};
    WorkerSlate slate;
  };

  Shared* shared_;
  int pipe_ = -1;
  pid_t pid_ = 0;
  std::string received_;
};

/// From now on, Ctrl-C and SIGTERM only raise a flag. A second one ends the process.
void catchInterrupts();
bool interrupted();

}  // namespace kfcheck
