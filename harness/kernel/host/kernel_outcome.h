#pragma once

#include "harness/kernel/instruction/issuer.h"
#include "harness/report/timeline.h"

namespace kfcheck::kernel {

/// All that a run of a kernel's program has shown so far.
struct KernelOutcome {
  std::vector<Finding> findings;
  std::vector<std::string> undecided;
  std::vector<std::string> notes;
  /// What each launch and each comparison covered.
  std::vector<std::string> summaries;
  uint64_t launches = 0;
  uint64_t schedules = 0;
  ProductTally products;
  /// A scenario of the Matmul calls in which the first failure lies, if one does.
  std::string failedCalls;
  bool matchedGolden = false;
  /// Of the block and the schedule that tell most.
  Timeline timeline;
  /// By file and line: whether any core has executed it.
  std::map<std::string, std::map<int, bool>> coverage;
  /// The program needs a build for this many vector cores, and has not run.
  uint32_t neededMixNum = 0;
  /// A mistake in what the user gave, which showed only as the program ran.
  std::string inputError;
  /// Otherwise the program died before its end.
  bool isComplete = false;

  [[nodiscard]] bool hasError() const;
  /// Of those with one check and subject at one line, the first of the worst is kept.
  void add(Finding finding);
};

/// The program runs in a process of its own.
std::string saveOutcome(const KernelOutcome& outcome);
KernelOutcome loadOutcome(std::string_view saved);

}  // namespace kfcheck::kernel
