// The catalogue of what only a run of a kernel's own source can show.
#include "harness/checks/catalogue.h"

namespace kfcheck {

std::vector<CheckInfo> kernelChecks() {
  return {
      {Check::KernelRace, "kernel.race",
       "Flags order every two uses of the same bytes by different pipes, cores or blocks, unless both only read.",
       "Set a flag on the pipe of the first use, and wait for it before the second."},
      {Check::KernelUnstableOutput, "kernel.unstable-output",
       "What the host copies back does not change with the schedule, or with memory that nobody has written.",
       "Look for a race, or for a buffer that is read further than it was filled."},
      {Check::KernelUnwrittenOutput, "kernel.unwritten-output",
       "The kernel or the host has written every byte that the host copies back.",
       "Check the tail of the last tile and of the last core. Padding that the host ignores is harmless.",
       Severity::Warning},
      {Check::KernelLaunch, "kernel.launch", "A kernel is launched on 1 to 65,535 blocks.",
       "Check the tiling from which the number of blocks comes."},
      {Check::KernelMainFailed, "kernel.main-failed", "The program's main returns 0.",
       "See what the program printed, and any other finding."},
  };
}

}  // namespace kfcheck
