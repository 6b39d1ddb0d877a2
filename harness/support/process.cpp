#include "harness/support/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <list>
#include <optional>
#include <thread>

#include "harness/support/input_error.h"

namespace kfcheck {
namespace {

class Child {
 public:
  explicit Child(const Command& command) {
    std::vector<char*> arguments;
    for (const std::string& argument : command.arguments) {
      arguments.push_back(const_cast<char*>(argument.c_str()));
    }
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, command.log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_adddup2(&streams, STDOUT_FILENO, STDERR_FILENO);
    const int error = posix_spawnp(&pid_, arguments[0], &streams, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&streams);
    if (error != 0) {
      throw InputError(fmt::format("cannot run {}: {}", command.arguments[0], std::strerror(error)));
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ != 0) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
  }

  /// Nothing while it runs.
  std::optional<int> status() {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) {
      pid_ = 0;
      return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }
    return std::chrono::steady_clock::now() > deadline_ ? std::optional(-1) : std::nullopt;
  }

 private:
  pid_t pid_ = 0;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + std::chrono::minutes(5);
};

}  // namespace

std::vector<int> runCommands(const std::vector<Command>& commands) {
  std::vector<int> statuses(commands.size());
  std::list<std::pair<size_t, Child>> running;
  for (size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && running.size() < processorCount(); ++next) {
      running.emplace_back(next, commands[next]);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    running.remove_if([&](std::pair<size_t, Child>& entry) {
      const std::optional<int> status = entry.second.status();
      statuses[entry.first] = status.value_or(0);
      return status.has_value();
    });
  }
  return statuses;
}

unsigned processorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

}  // namespace kfcheck
