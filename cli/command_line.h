// The commands and their options, as the user types them.
#pragma once

#include "cli/options.h"

namespace kfcheck {

using CommandHandler = int (*)(const Options&);

/// What a command line asks for.
struct Invocation {
  /// Null if all that is left to do is to print one of the texts.
  CommandHandler command = nullptr;
  Options options;
  /// Such as the help that was asked for.
  std::string answer;
  /// Not empty if the usage is bad.
  std::string complaint;
};

/// Throws InputError for a bad value.
Invocation parseCommandLine(int argc, char** argv);

}  // namespace kfcheck
