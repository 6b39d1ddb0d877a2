#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string_view>

#include "harness/support/emergency.h"

namespace kfcheck {

/// A new folder under $TMPDIR. It goes with this object, or in an emergency exit, but never with a forked copy.
class TemporaryFolder {
 public:
  /// `purpose` is a word for its name. Throws InputError.
  explicit TemporaryFolder(std::string_view purpose);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// It is absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  pid_t owner_;
  std::optional<EmergencyStep> removal_;
};

}  // namespace kfcheck
