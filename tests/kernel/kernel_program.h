#pragma once

#include <string>
#include <vector>

#include "harness/kernel/host/run_kernel.h"
#include "harness/support/temporary_folder.h"

namespace kfcheck::kernel {

/// A kernel's source in a folder of its own. Compiling it takes a second, so one program holds many variants, and asks
/// `variant()` which to run.
class KernelProgram {
 public:
  explicit KernelProgram(std::string text, Chip chip = Chip::Ascend2201);

  Report run(int variant = 0, const KernelSettings& settings = {});
  /// The number of the one line that has this text.
  [[nodiscard]] int lineOf(std::string_view text) const;
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_.path(); }

  KernelSource source;
  Timeline timeline;

 private:
  std::string text_;
  TemporaryFolder folder_{"test"};
};

/// "check:line" for each finding of a severity.
std::vector<std::string> placesOf(const Report& report, Severity severity = Severity::Error);

}  // namespace kfcheck::kernel
