#include "harness/checks/cube_checks.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

/// The first are in the order of CubeFault::Kind.
constexpr auto kCubeChecks = std::to_array<CheckInfo>({
    {Check::CubeRange, "cube.range", "Every field of a cube instruction lies in its range.",
     "Change the field, or split the work over several instructions."},
    {Check::CubeAlignment, "cube.alignment", "Every operand starts at a multiple of its buffer's alignment.",
     "L1 and UB need 32 bytes, the bias table 64, L0A and L0B 512, and Mmad's sums 1024. A tensor's offset counts "
     "bytes."},
    {Check::CubeBounds, "cube.bounds", "Every access of a cube instruction stays inside its tensor and its buffer.",
     "Matrices are padded to whole fractals. Check the strides and the offset, or make the base shape smaller."},
    {Check::CubeUndefined, "cube.undefined", "No byte that is padding, or was never written, reaches a result.",
     "Mmad derives the layouts from its own m, n and k: load what it reads, and start the sums with cmatrixInitVal or "
     "a bias."},
    {Check::CubeCore, "cube.core", "A core touches only the buffers that it can address.",
     "The cube core of chip 2201 cannot reach UB: go through GM."},
    {Check::CubePath, "cube.path", "Every instruction moves data along a path that the chip has.",
     "Check the positions of the tensors and their order: the destination comes first."},
    {Check::CubeType, "cube.type", "Every operand has a type that its instruction takes on this chip.",
     "See the types of each instruction in docs/cube.md."},
    {Check::CubeOverlap, "cube.overlap",
     "No instruction writes a byte twice. As a warning: no tensor overwrites data of another that is read later.",
     "Make the destination's stride or gap large enough for what lies between."},
    {Check::CubeUnsupported, "cube.unsupported",
     "Every instruction has a form that the chip has and that the vendor documents.",
     "Use another form; docs/cube.md lists them."},
    {Check::CubeUnitFlag, "cube.unit-flag", "Mmad and Fixpipe agree on the unit flag, so that neither waits for ever.",
     "Use 2 on every Mmad of a K loop but the last, and 3 on that one and on the Fixpipe. Or use 0 on all."},
    {Check::CubeWatchpoint, "cube.watchpoint", "No access trips a watchpoint of CheckLocalMemoryIA.",
     "The range excludes startAddr and includes endAddr, both in 32-byte blocks."},
    {Check::CubeRace, "cube.race",
     "A flag orders every two uses of the same bytes by different pipes or cores, unless both only read.",
     "Set a flag on the pipe of the first use, and wait for it before the second."},
    {Check::CubeFlag, "cube.flag",
     "SetFlag and WaitFlag of one event and id alternate, and each flag that is set is waited for.",
     "Give each buffer an id of its own, and wait after the loop for the flags that were set before it."},
    {Check::CubeParameter, "cube.parameter",
     "The structs of kernel_struct_mm.h hold what their constructors are given, and the documented defaults.",
     "Check the constructor's initialisers and the order of its arguments, and the member's type and default."},
    {Check::CubeBuffer, "cube.buffer",
     "The AsdopsBuffer of mem.h spans each buffer, and GetBuffer gives the byte that was asked for.",
     "Check the position, the start and the size of the buffer's tensor. The offset counts bytes, whatever the type."},
    {Check::CubeAdvisory, "cube.advisory", "A cube program does nothing whose effect on the chip is in doubt.",
     "The message says what the chip may do instead.", Severity::Warning},
});

}  // namespace

std::vector<CheckInfo> cubeChecks() { return {kCubeChecks.begin(), kCubeChecks.end()}; }

Finding findingOf(const CubeFault& fault, std::string_view culprit) {
  return {.check = kCubeChecks[ordinal(fault.kind())].check,
          .subject = Subject(fault.subject()),
          .message = fmt::format("In {}, {}.", culprit, fault.what()),
          .blame = Blame::Caller};
}

}  // namespace kfcheck
