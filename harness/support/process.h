#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kfcheck {

struct Command {
  std::vector<std::string> arguments;
  /// Gets both of its output streams.
  std::filesystem::path log;
};

/// Runs the commands, one for each processor at a time, and returns their exit statuses. A command that a signal
/// ended, or that ran for minutes, gives -1. Throws InputError if one cannot be started.
std::vector<int> runCommands(const std::vector<Command>& commands);

/// The processors that this process may use.
unsigned processorCount();

}  // namespace kfcheck
