// The manual page and the completion script, written from the same definitions as --help.
#pragma once

#include <string>
#include <vector>

namespace kfcheck {

struct OptionHelp {
  /// None for an operand.
  std::vector<std::string> flags;
  /// FILE, DIR, N and so on. Empty for a switch.
  std::string value;
  std::string meaning;
};

/// The program, or one of its commands.
struct CommandHelp {
  std::string name;
  std::string purpose;
  /// Examples are its indented lines.
  std::string footer;
  std::vector<OptionHelp> options;
  std::vector<CommandHelp> commands;
};

std::string manPage(const CommandHelp& program);
std::string bashCompletion(const CommandHelp& program);

}  // namespace kfcheck
