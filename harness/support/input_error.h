#pragma once

#include <stdexcept>
#include <string>

namespace kfcheck {

/// Something that the user gave us is wrong. Any other exception is a fault in kfcheck.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  /// A line of 0 means the whole file.
  InputError(const std::string& file, int line, const std::string& cause)
      : std::runtime_error(file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + cause) {}
};

}  // namespace kfcheck
