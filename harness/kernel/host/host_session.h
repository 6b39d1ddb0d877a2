#pragma once

#include "harness/kernel/device/host_hooks.h"
#include "harness/kernel/host/golden.h"
#include "harness/kernel/host/launch_trial.h"
#include "harness/kernel/host/loaded_kernels.h"
#include "harness/support/input_error.h"

namespace kfcheck::kernel {

/// Runs a program's `main`, and is the runtime that it calls. It owns its process, and ends it.
class HostSession {
 public:
  /// The outcome goes to `record` after each launch, since the program may crash at any time.
  HostSession(const KernelSource& source, const KernelBuild& build, const KernelSettings& settings,
              std::filesystem::path record);

  /// Throws InputError and NotModelled, before the program starts.
  [[noreturn]] void run();

  static inline HostSession* current = nullptr;

  void* allocateOnDevice(uint64_t bytes, hook::Caller caller);
  /// `name` is what findings call it.
  void* allocateNamed(uint64_t bytes, const std::string& name);
  void* allocateOnHost(uint64_t bytes);
  bool freeOnDevice(Address address);
  bool freeOnHost(void* memory);
  bool copy(Range to, Range from, hook::Caller caller);
  bool fill(Range to, int value, hook::Caller caller);
  void noteKernelCall(const char* symbol, std::span<const std::byte> arguments);
  void launch(uint64_t blocks, hook::Caller caller);
  [[noreturn]] void leaveUndecided(std::string reason);
  [[noreturn]] void refuseInput(const InputError& error);

 private:
  [[nodiscard]] SourceLocation locate(hook::Caller caller) const;
  [[nodiscard]] SourceLocation locate(CodeSite site) const;
  /// Whether a range is the host's, or lies in one allocation. If neither, that is a finding.
  bool isUsable(Range range, hook::Caller caller);
  void noteUpload(Range from, hook::Caller caller);
  void judgeDownload(const Allocation& allocation, Range range);
  LaunchRequest requestFor(const LoadedKernels::Kernel& kernel, uint32_t blocks);
  void judgeEnd(int status);
  void save();
  [[noreturn]] void end();

  const KernelSource& source_;
  const KernelBuild& build_;
  const KernelSettings& settings_;
  std::filesystem::path record_;
  KernelOutcome outcome_;
  GlobalMemory global_;
  std::optional<LoadedKernels> loaded_;
  std::map<void*, std::vector<uint16_t>> hostBuffers_;
  /// For a kernel that is given no system workspace.
  Allocation* ownWorkspace_ = nullptr;
  WrittenOutputs outputs_;
  std::vector<Download> downloads_;
  std::string calledKernel_;
  std::vector<std::byte> arguments_;
  SourceLocation lastLaunch_;
  bool skippedBlocks_ = false;
  /// Of each golden output before the program ran, if it was there.
  std::vector<std::optional<std::filesystem::file_time_type>> earlierOutputs_;
};

}  // namespace kfcheck::kernel
