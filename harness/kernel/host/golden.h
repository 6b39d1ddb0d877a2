#pragma once

#include <functional>

#include "harness/kernel/host/kernel_outcome.h"
#include "harness/kernel/host/kernel_settings.h"
#include "harness/kernel/host/written_output.h"

namespace kfcheck::kernel {

/// "OUT=FILE", "OUT=FILE:TYPE" or "OUT=FILE:TYPE:TOLERANCE". Throws InputError.
Golden parseGolden(std::string_view text);

/// Something that the host copied back from the device.
struct Download {
  std::string contentHash;
  /// Of its first byte in its allocation.
  uint64_t offset = 0;
  WrittenOutput output;
};

/// Adds a finding, at the line that wrote the first wrong element, or else says what matched. Throws InputError.
void compareWithGolden(const Golden& golden, std::span<const Download> downloads,
                       const std::function<SourceLocation(CodeSite)>& locate, KernelOutcome& outcome);

}  // namespace kfcheck::kernel
