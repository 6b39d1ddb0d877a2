#include "harness/checks/cube_checks.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

/// The first are in the order of CubeFault::Kind.
constexpr auto kCubeChecks = std::to_array<CheckInfo>({
    {"cube.range", "Every field of a cube instruction lies in its range.",
     "Change the field, or split the work over several instructions."},
    {"cube.alignment", "Every operand starts at a multiple of its buffer's alignment.",
     "L1 and UB need 32 bytes, the bias table 64, L0A and L0B 512, and Mmad's sums 1024. A tensor's offset counts "
     "bytes."},
    {"cube.bounds", "Every access of a cube instruction stays inside its tensor and its buffer.",
     "Matrices are padded to whole fractals. Check the strides and the offset, or make the base shape smaller."},
    {"cube.undefined", "No byte that is padding, or was never written, reaches a result.",
     "Mmad derives the layouts from its own m, n and k: load what it reads, and start the sums with cmatrixInitVal or "
     "a bias."},
    {"cube.core", "A core touches only the buffers that it can address.",
     "The cube core of chip 2201 cannot reach UB: go through GM."},
    {"cube.path", "Every instruction moves data along a path that the chip has.",
     "Check the positions of the tensors and their order: the destination comes first."},
    {"cube.type", "Every operand has a type that its instruction takes on this chip.",
     "See the types of each instruction in docs/cube.md."},
    {"cube.overlap",
     "No instruction writes a byte twice. As a warning: no tensor overwrites data of another that is read later.",
     "Make the destination's stride or gap large enough for what lies between."},
    {"cube.unsupported", "Every instruction has a form that the chip has and that the vendor documents.",
     "Use another form; docs/cube.md lists them."},
    {"cube.unit-flag", "Mmad and Fixpipe agree on the unit flag, so that neither waits for ever.",
     "Use 2 on every Mmad of a K loop but the last, and 3 on that one and on the Fixpipe. Or use 0 on all."},
    {"cube.watchpoint", "No access trips a watchpoint of CheckLocalMemoryIA.",
     "The range excludes startAddr and includes endAddr, both in 32-byte blocks."},
    {"cube.race", "A flag orders every two uses of the same bytes by different pipes or cores, unless both only read.",
     "Set a flag on the pipe of the first use, and wait for it before the second."},
    {"cube.flag", "SetFlag and WaitFlag of one event and id alternate, and each flag that is set is waited for.",
     "Give each buffer an id of its own, and wait after the loop for the flags that were set before it."},
    {"cube.parameter",
     "The structs of kernel_struct_mm.h hold what their constructors are given, and the documented defaults.",
     "Check the constructor's initialisers and the order of its arguments, and the member's type and default."},
    {"cube.buffer", "The AsdopsBuffer of mem.h spans each buffer, and GetBuffer gives the byte that was asked for.",
     "Check the position, the start and the size of the buffer's tensor. The offset counts bytes, whatever the type."},
    {"cube.advisory", "A cube program does nothing whose effect on the chip is in doubt.",
     "The message says what the chip may do instead.", Severity::Warning},
});

}  // namespace

std::vector<CheckInfo> cubeChecks() { return {kCubeChecks.begin(), kCubeChecks.end()}; }

Finding findingOf(const CubeFault& fault, std::string_view culprit) {
  return {.check = std::string(kCubeChecks[ordinal(fault.kind())].id),
          .subject = fault.subject(),
          .message = fmt::format("In {}, {}.", culprit, fault.what()),
          .blame = Blame::Caller};
}

}  // namespace kfcheck
