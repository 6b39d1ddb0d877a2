#pragma once

#include "harness/checks/finding.h"
#include "harness/foreign/rewrite/contract.h"

namespace kfcheck {

/// Takes the calls of rewrite/contract.h while a core runs a kernel's own source. An Activation does so for scenarios.
class KernelRuntime {
 public:
  virtual ~KernelRuntime() = default;

  /// Null whenever no kernel's code runs.
  static inline KernelRuntime* current = nullptr;

  /// Neither is needed for local variables.
  virtual const std::byte* load(Range range) = 0;
  virtual void store(Range range, const std::byte* value) = 0;
  virtual void atTopOfLoop(LoopState* state) = 0;
  virtual void report(Finding finding) = 0;
  [[noreturn]] virtual void halt(Finding finding) = 0;

  [[nodiscard]] bool isLocal(Range range) const {
    return Range{stack.begin, reinterpret_cast<uint64_t>(kfcheckRtStackTop) - stack.begin.value}.contains(range);
  }

  /// The room for the core's local variables.
  Range stack;
};

}  // namespace kfcheck
