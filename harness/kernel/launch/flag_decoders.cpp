#include <fmt/core.h>

#include "harness/foreign/device/enums.h"
#include "harness/kernel/launch/decoders.h"
#include "harness/kernel/launch/kernel_core.h"
#include "model/cube/operand_checks.h"

namespace kfcheck::kernel {
namespace {

using Mode = CrossCoreFlags::Mode;

CorePipe pipeArgument(const Instruction& instruction, size_t index) {
  switch (instruction.word(index)) {
    case PIPE_S:
      return CorePipe::Scalar;
    case PIPE_V:
      return CorePipe::Vector;
    case PIPE_M:
      return CorePipe::Matrix;
    case PIPE_MTE1:
      return CorePipe::Mte1;
    case PIPE_MTE2:
      return CorePipe::Mte2;
    case PIPE_MTE3:
      return CorePipe::Mte3;
    case PIPE_FIX:
      return CorePipe::Fix;
    case PIPE_ALL:
      return CorePipe::All;
    default:
      instruction.refuse(fmt::format("pipe {}", instruction.word(index)));
  }
}

CorePipe onePipe(const Instruction& instruction, size_t index) {
  const CorePipe pipe = pipeArgument(instruction, index);
  if (pipe == CorePipe::All) {
    instruction.refuse("PIPE_ALL");
  }
  return pipe;
}

struct PipeFlags : UnitState {
  struct Tally {
    std::shared_ptr<Flag> flag;
    /// The sets less the waits that have been issued, and where the last set was.
    int64_t outstanding = 0;
    CodeSite lastSet = CodeSite::None;
  };

  Tally& of(const Instruction& instruction) {
    const PipeEvent event{onePipe(instruction, 0), onePipe(instruction, 1)};
    const int64_t id = instruction.field(2, 8);
    requireInRange("the event id", id, 0, kPipeFlagIds - 1);
    Tally& tally = flags[{event.code(), id}];
    if (tally.flag == nullptr) {
      tally.flag = std::make_shared<Flag>(Flag{.name = fmt::format("flag {} of HardEvent::{}", id, name(event))});
    }
    return tally;
  }

  void kernelEnded(Issuer& core) override {
    for (const auto& [key, tally] : flags) {
      if (tally.outstanding > 0) {
        core.report({.check = Check::CubeFlag,
                     .subject = "left set",
                     .message = fmt::format("Nothing waits for {}, so the next kernel finds it set.", tally.flag->name),
                     .advice = "Match each SetFlag with a WaitFlag, and each EnQue with a DeQue.",
                     .severity = Severity::Warning,
                     .site = tally.lastSet});
      }
    }
  }

  std::map<std::pair<int64_t, int64_t>, Tally> flags;
};

void setFlag(KernelCore& core, const Instruction& instruction) {
  PipeFlags::Tally& tally = core.unit<PipeFlags>().of(instruction);
  if (++tally.outstanding > 1) {
    core.report({.check = Check::CubeFlag,
                 .subject = "set twice",
                 .message = fmt::format("This sets {} again after {}, with no wait between them.", tally.flag->name,
                                        core.log().describe(tally.lastSet, core.site())),
                 .severity = Severity::Warning});
  }
  tally.lastSet = core.site();
  core.push(onePipe(instruction, 0), {.action = [flag = tally.flag.get()](Clock& clock, const Flag::Raise*) {
              flag->raised.push_back({clock});
            }});
}

void waitFlag(KernelCore& core, const Instruction& instruction) {
  PipeFlags::Tally& tally = core.unit<PipeFlags>().of(instruction);
  --tally.outstanding;
  core.push(onePipe(instruction, 1), {.awaited = tally.flag});
}

// A barrier on one pipe orders that pipe's own work, which is done in order here anyway.
void pipeBarrier(KernelCore& core, const Instruction& instruction) {
  if (pipeArgument(instruction, 0) == CorePipe::All) {
    for (const CorePipe pipe : kQueuedPipes) {
      core.push(CorePipe::Scalar, {.awaited = core.mark(pipe)});
    }
  }
}

void setAcrossCores(KernelCore& core, CorePipe pipe, Mode mode, int64_t id) {
  core.push(pipe, {.action = [&core, mode, id, site = core.site()](Clock& clock, const Flag::Raise*) {
              core.block().device.flags.set(
                  core.number(), mode, id,
                  {clock, site,
                   core.log().note(core.number(), Moment::Kind::SendEvent, fmt::format("sets flag {}", id), site)});
            }});
}

void waitAcrossCores(KernelCore& core, CorePipe pipe, Mode mode, int64_t id) {
  core.push(pipe, {.awaited = core.block().device.flags.counter(core.number(), mode, id),
                   .action = [&core, id, site = core.site()](Clock&, const Flag::Raise* raise) {
                     core.log().note(core.number(), Moment::Kind::TakeEvent, fmt::format("takes flag {}", id), site,
                                     raise->moments);
                   }});
}

/// Bits 4 and 5 of the second argument are the mode, and bits 8 to 11 the id.
void crossCoreSync(KernelCore& core, const Instruction& instruction) {
  const int64_t mode = bitField(instruction.word(1), 4, 2);
  if (mode > 2) {
    instruction.refuse("mode 3");
  }
  setAcrossCores(core, onePipe(instruction, 0), static_cast<Mode>(mode), bitField(instruction.word(1), 8, 4));
}

/// Chip 2201 holds up the code, and chip 3510 the pipe that it is given.
void waitFlagDev(KernelCore& core, const Instruction& instruction) {
  const bool namesPipe = instruction.arguments.size() == 2;
  waitAcrossCores(core, namesPipe ? onePipe(instruction, 0) : CorePipe::Scalar, Mode::CubeAndVectorCores,
                  instruction.field(namesPipe ? 1 : 0, 4));
}

int64_t intraBlockId(const KernelCore& core, const Instruction& instruction) {
  return instruction.field(1, core.id() == CoreId::Aic ? 5 : 4);
}

/// The mutexes of chip 3510. A pipe gets one when the releases that were issued before have taken place.
struct Mutexes : UnitState {
  /// By id and pipe: the last release.
  std::map<int64_t, std::array<std::shared_ptr<Flag>, kCorePipeCount>> releases;
};

void getBuffer(KernelCore& core, const Instruction& instruction) {
  const CorePipe pipe = onePipe(instruction, 0);
  const auto& releases = core.unit<Mutexes>().releases[instruction.field(1, 5)];
  const bool blocks = instruction.word(2) == 0;
  for (size_t other = 0; blocks && other < releases.size(); ++other) {
    if (releases[other] != nullptr && other != ordinal(pipe)) {
      core.push(pipe, {.awaited = releases[other]});
    }
  }
}

void releaseBuffer(KernelCore& core, const Instruction& instruction) {
  const CorePipe pipe = onePipe(instruction, 0);
  core.unit<Mutexes>().releases[instruction.field(1, 5)][ordinal(pipe)] = core.mark(pipe);
}

Decoder ordering(std::string name, void (*decode)(KernelCore&, const Instruction&)) {
  return {std::move(name), [decode](Issuer& core, const Instruction& instruction) {
            decode(static_cast<KernelCore&>(core), instruction);
            return uint64_t{0};
          }};
}

}  // namespace

std::vector<Decoder> flagDecoders() {
  return {
      ordering("set_flag", setFlag),
      ordering("wait_flag", waitFlag),
      ordering("pipe_barrier", pipeBarrier),
      ordering("ffts_cross_core_sync", crossCoreSync),
      ordering("wait_flag_dev", waitFlagDev),
      ordering("set_intra_block",
               [](KernelCore& core, const Instruction& instruction) {
                 setAcrossCores(core, onePipe(instruction, 0), Mode::IntraBlock, intraBlockId(core, instruction));
               }),
      ordering("wait_intra_block",
               [](KernelCore& core, const Instruction& instruction) {
                 waitAcrossCores(core, onePipe(instruction, 0), Mode::IntraBlock, intraBlockId(core, instruction));
               }),
      ordering("get_buf", getBuffer),
      ordering("rls_buf", releaseBuffer),
  };
}

}  // namespace kfcheck::kernel
