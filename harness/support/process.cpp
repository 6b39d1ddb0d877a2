#include "harness/support/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <list>

#include "harness/support/files.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/support/resource_error.h"

namespace kfcheck {
namespace {

/// The last byte of a child's record. The text comes before it.
enum class JobEnd : char { Returned = 'r', BadInput = 'i', NotModelled = 'm', NoResources = 's', Fault = 'f' };

std::string recordOf(const ChildJob& job) {
  const auto record = [](std::string text, JobEnd end) { return std::move(text) + static_cast<char>(end); };
  try {
    return record(job(), JobEnd::Returned);
  } catch (const InputError& error) {
    return record(error.what(), JobEnd::BadInput);
  } catch (const NotModelled& error) {
    return record(error.what(), JobEnd::NotModelled);
  } catch (const ResourceError& error) {
    return record(error.what(), JobEnd::NoResources);
  } catch (const std::bad_alloc&) {
    return record(std::string(kOutOfMemory), JobEnd::NoResources);
  } catch (const std::exception& error) {
    return record(error.what(), JobEnd::Fault);
  }
}

/// Nothing may unwind from here into the frames of the parent, whose destructors and buffers are not the child's.
[[noreturn]] void finishInChild(const ChildJob& job, int record) noexcept {
  const int error = writeAll(record, recordOf(job));
  // Static objects that the job made, such as temporary folders, get no destructor.
  EmergencyStep::runAll();
  _exit(error == 0 ? 0 : 1);
}

void redirect(int stream, const std::filesystem::path& file, int flags) {
  const int opened = open(file.c_str(), flags | O_CLOEXEC, 0644);
  if (opened < 0 || dup2(opened, stream) < 0) {
    throw InputError(file.string(), 0, fmt::format("cannot write: {}", std::strerror(errno)));
  }
}

[[noreturn]] void becomeCommand(const Command& command, const std::filesystem::path& scratch) {
  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (const std::string& argument : command.arguments) {
    arguments.push_back(const_cast<char*>(argument.c_str()));
  }
  arguments.push_back(nullptr);
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, command.log, O_WRONLY | O_CREAT | O_TRUNC);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  setenv("TMPDIR", scratch.c_str(), 1);
  for (const int ignored : {SIGINT, SIGHUP, SIGPIPE}) {
    std::signal(ignored, SIG_DFL);
  }
  execvp(arguments[0], arguments.data());
  throw InputError(fmt::format("cannot run {}: {}", command.arguments[0], std::strerror(errno)));
}

std::string describeDeath(int status) {
  if (!WIFSIGNALED(status)) {
    return fmt::format("a child process exited with status {} before its work was done", WEXITSTATUS(status));
  }
  return fmt::format("a child process died of SIG{}{}", sigabbrev_np(WTERMSIG(status)),
                     WTERMSIG(status) == SIGKILL ? ", as it does when the machine runs out of memory" : "");
}

struct NumberedChild {
  NumberedChild(size_t index, const auto& work, Deadline limit) : number(index), deadline(limit), child(work) {}

  size_t number;
  Deadline deadline;
  Child child;
};

/// Returns once one of them has ended or is past its deadline.
void waitForOne(std::list<NumberedChild>& running) {
  Deadline earliest = Deadline::max();
  for (const NumberedChild& each : running) {
    earliest = std::min(earliest, each.deadline);
  }
  const auto hasEnded = [](NumberedChild& each) { return each.child.hasEnded(); };
  waitUntil([&] { return wasInterrupted() || std::any_of(running.begin(), running.end(), hasEnded); }, earliest);
  throwIfInterrupted();
}

}  // namespace

ChildDied::ChildDied(int status) : std::runtime_error(describeDeath(status)), waitStatus(status) {}

Child::Child(const Command& command) : isCommand_(true), scratch_(std::in_place, "command") {
  start([&]() -> std::string { becomeCommand(command, scratch_->path()); });
}

Child::Child(const ChildJob& job) : isCommand_(false) { start(job); }

void Child::start(const ChildJob& job) {
  parent_ = getpid();
  std::fflush(nullptr);
  {
    const SignalBlock block;
    record_ = memfd_create("kfcheck-child", MFD_CLOEXEC);
    pid_ = record_ < 0 ? -1 : fork();
    if (pid_ < 0) {
      const int error = errno;
      close(record_);
      throw ResourceError(
          fmt::format("cannot start a process: {}. Lower --jobs, or raise the limit on memory, on "
                      "processes (ulimit -u) or on open files (ulimit -n)",
                      std::strerror(error)));
    }
    // Both sides make the group, since either may run first.
    if (isCommand_) {
      setpgid(pid_, pid_);
    }
    if (pid_ > 0) {
      stopInEmergency_.emplace([this] { stop(); });
      return;
    }
    leaveInterruptsToParent();
    prctl(PR_SET_PDEATHSIG, isCommand_ ? SIGKILL : SIGTERM);
  }
  if (getppid() != parent_) {
    _exit(1);
  }
  finishInChild(job, record_);
}

Child::~Child() {
  if (parent_ == getpid()) {
    stop();
  }
  close(record_);
}

void Child::stop() {
  const SignalBlock block;
  if (status_) {
    return;
  }
  // A job takes its emergency steps on SIGTERM, and so stops its own children. It may have been suspended.
  kill(isCommand_ ? -pid_ : pid_, isCommand_ ? SIGKILL : SIGTERM);
  kill(pid_, SIGCONT);
  waitpid(pid_, &status_.emplace(), 0);
}

bool Child::hasEnded() {
  const SignalBlock block;
  if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = status;
  }
  return status_.has_value();
}

int Child::waitStatus() {
  waitUntil([&] { return hasEnded() || wasInterrupted(); });
  // A signal for the whole process group may have reached the child first.
  if (status_ != 0) {
    throwIfInterrupted();
  }
  return status_.value();
}

int Child::exitStatus() {
  const int status = waitStatus();
  // Only a command that could not be started leaves a record.
  if (lseek(record_, 0, SEEK_END) > 0) {
    result();
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

std::string Child::result() {
  const int status = waitStatus();
  std::string text(static_cast<size_t>(lseek(record_, 0, SEEK_END)), '\0');
  if (status != 0 || text.empty() || pread(record_, text.data(), text.size(), 0) != std::ssize(text)) {
    throw ChildDied(status);
  }
  const auto end = static_cast<JobEnd>(text.back());
  text.pop_back();
  switch (end) {
    case JobEnd::Returned:
      return text;
    case JobEnd::BadInput:
      throw InputError(text);
    case JobEnd::NotModelled:
      throw NotModelled(text);
    case JobEnd::NoResources:
      throw ResourceError(text);
    case JobEnd::Fault:
      break;
  }
  throw std::runtime_error(text);
}

unsigned processorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

std::vector<int> runCommands(const std::vector<Command>& commands) {
  std::vector<int> statuses(commands.size(), -1);
  std::list<NumberedChild> running;
  for (size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && running.size() < processorCount(); ++next) {
      running.emplace_back(next, commands[next], std::chrono::steady_clock::now() + commands[next].timeLimit);
    }
    waitForOne(running);
    running.remove_if([&](NumberedChild& each) {
      if (!each.child.hasEnded()) {
        return std::chrono::steady_clock::now() >= each.deadline;
      }
      statuses[each.number] = each.child.exitStatus();
      return true;
    });
  }
  return statuses;
}

std::vector<std::string> runJobs(const std::vector<ChildJob>& jobs, unsigned atOnce) {
  std::vector<std::string> texts(jobs.size());
  std::list<NumberedChild> running;
  // The jobs from the first failure on no longer matter.
  size_t firstFailed = jobs.size();
  std::exception_ptr failure;
  for (size_t next = 0; next < firstFailed || !running.empty();) {
    for (; next < firstFailed && running.size() < std::max(1U, atOnce); ++next) {
      running.emplace_back(next, jobs[next], Deadline::max());
    }
    waitForOne(running);
    running.remove_if([&](NumberedChild& each) {
      if (each.number > firstFailed || !each.child.hasEnded()) {
        return each.number > firstFailed;
      }
      try {
        texts[each.number] = each.child.result();
      } catch (const std::exception&) {
        firstFailed = each.number;
        failure = std::current_exception();
      }
      return true;
    });
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  return texts;
}

}  // namespace kfcheck
