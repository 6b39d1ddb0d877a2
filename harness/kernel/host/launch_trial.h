#pragma once

#include "harness/kernel/host/kernel_outcome.h"
#include "harness/kernel/host/kernel_settings.h"
#include "harness/kernel/host/written_output.h"
#include "harness/kernel/launch/launch_run.h"

namespace kfcheck::kernel {

using WrittenOutputs = std::map<const Allocation*, WrittenOutput>;

/// Runs one launch under several schedules and with several kinds of garbage, each from the same memory. The host then
/// sees what the first run left.
class LaunchTrial {
 public:
  /// `file` is the kernel's source.
  LaunchTrial(const LaunchRequest& request, const KernelSettings& settings, GlobalMemory& global,
              KernelOutcome& outcome, std::string file);

  /// Returns false if a run did not come to its end. Throws NotModelledAt.
  bool run(WrittenOutputs& outputs);
  [[nodiscard]] uint64_t schedules() const { return schedules_; }

 private:
  using Contents = std::map<const Allocation*, std::vector<std::byte>>;

  /// Null if it did not come to its end.
  std::unique_ptr<LaunchRun> runOnce(Conditions conditions);
  void restore(uint64_t garbage);
  [[nodiscard]] std::vector<Range> differences(const Allocation& allocation) const;
  bool compare(Conditions conditions, WrittenOutputs& outputs);

  const LaunchRequest& request_;
  const KernelSettings& settings_;
  GlobalMemory& global_;
  KernelOutcome& outcome_;
  std::string file_;
  Allocation* ssbufs_;
  uint64_t schedules_ = 0;
  /// Before the launch, and of the allocations that it wrote, after its first run.
  Contents before_;
  Contents after_;
  /// Of the first run: each block that it wrote to, the bytes that it wrote, and if by atomics their type.
  struct WrittenBlock {
    size_t block = 0;
    BlockMask bytes = 0;
    std::optional<DataType> summed;
  };
  std::map<const Allocation*, std::vector<WrittenBlock>> written_;
};

}  // namespace kfcheck::kernel
