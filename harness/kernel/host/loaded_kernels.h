#pragma once

#include "harness/foreign/loaded_code.h"
#include "harness/kernel/launch/launch_request.h"
#include "harness/kernel/source/kernel_build.h"

namespace kfcheck::kernel {

/// A built kernel source, loaded into this process. That runs the constructors of its host code.
class LoadedKernels {
 public:
  struct Kernel {
    /// Without its arguments.
    std::string name;
    TaskType task;
    /// Of the __kfc_workspace__ argument among the packed ones.
    std::optional<size_t> workspaceOffset;
    KernelEntry cube;
    KernelEntry vector;
  };

  /// Throws InputError.
  explicit LoadedKernels(const KernelBuild& build);

  /// By their symbols.
  [[nodiscard]] const std::map<std::string, Kernel>& kernels() const { return kernels_; }
  /// Null if the source has none.
  [[nodiscard]] void* mainFunction() const { return vector_->symbol("main"); }
  [[nodiscard]] const LoadedCode& code() const { return code_; }

 private:
  void readDescription(const Module& module);

  LoadedCode code_;
  const Module* cube_ = nullptr;
  const Module* vector_ = nullptr;
  std::map<std::string, Kernel> kernels_;
};

/// The name of a function, without its result and its arguments.
std::string readableName(const std::string& symbol);

}  // namespace kfcheck::kernel
