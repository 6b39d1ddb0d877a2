#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/support/emergency.h"
#include "harness/support/temporary_folder.h"

namespace kfcheck {

struct Command {
  std::vector<std::string> arguments;
  /// Gets both of its output streams.
  std::filesystem::path log;
  /// runCommands() stops it after this long.
  std::chrono::seconds timeLimit = std::chrono::minutes(5);
};

/// Work for a forked copy of this process, which may have children of its own.
using ChildJob = std::function<std::string()>;

/// A job's process crashed, was killed or called exit().
class ChildDied : public std::runtime_error {
 public:
  explicit ChildDied(int status);

  /// As waitpid() gives it.
  int waitStatus;
};

/// A child process. It does not outlive this object or this process, and nor does what it has started.
///
/// To wait for several, or with a deadline, ask hasEnded() in waitUntil() of interrupt.h.
class Child {
 public:
  /// These throw ResourceError. Make no Child while other threads run.
  explicit Child(const Command& command);
  explicit Child(const ChildJob& job);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// It does not wait.
  bool hasEnded();

  // These wait for the end, and throw Interrupted if a signal comes first.

  /// As waitpid() gives it.
  int waitStatus();
  /// Of a command, or -1 if a signal ended it. Throws InputError if it could not be started.
  int exitStatus();
  /// What the job returned. Throws what the job threw: InputError, NotModelled and ResourceError as such, and
  /// anything else as std::runtime_error. Throws ChildDied if the job did neither.
  std::string result();

 private:
  void start(const ChildJob& job);
  void stop();

  /// A command leads a process group, so that what it starts can be stopped with it.
  bool isCommand_;
  /// A command's $TMPDIR, since a compiler that is killed leaves its files there.
  std::optional<TemporaryFolder> scratch_;
  /// A file in memory, to which the child writes how its job ended.
  int record_ = -1;
  pid_t parent_ = 0;
  pid_t pid_ = 0;
  std::optional<int> status_;
  std::optional<EmergencyStep> stopInEmergency_;
};

/// The processors that this process may use.
unsigned processorCount();

/// Runs the commands, one for each processor at a time, and returns their exit statuses. A command that a signal
/// ended, or that ran out of time, gives -1. Throws InputError if one cannot be started, and Interrupted.
std::vector<int> runCommands(const std::vector<Command>& commands);

/// Runs the jobs side by side, starting them in order, and returns their texts. If some fail, it throws as
/// Child::result() does for the first of them in the list, however long each took.
std::vector<std::string> runJobs(const std::vector<ChildJob>& jobs, unsigned atOnce = processorCount());

}  // namespace kfcheck
