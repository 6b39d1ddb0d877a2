#include "harness/kernel/scenario/engine_core.h"

#include <utility>

#include "harness/foreign/runtime/foreign_case.h"
#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/copy_decoders.h"
#include "harness/kernel/cube/cube_decoders.h"
#include "harness/kernel/instruction/control.h"

namespace kfcheck::kernel {

const DecoderTable& EngineCore::decoders() {
  // Chip 3510 passes buffers from pipe to pipe with get_buf and rls_buf. Here the work is in order anyway.
  const auto ignore = [](Issuer&, const Instruction&) { return uint64_t{0}; };
  const auto l1Start = [](Issuer& core, const Instruction&) { return static_cast<EngineCore&>(core).path_.l1Start(); };
  static const DecoderTable kDecoders =
      tableOf({copyDecoders(),
               cubeDecoders(),
               controlDecoders(),
               {{"get_buf", ignore}, {"rls_buf", ignore}, {"kfcheck_l1_start", l1Start}}});
  return kDecoders;
}

void EngineCore::issueAndWait(CorePipe pipe, const Work& work) {
  static_assert(ordinal(CorePipe::Fix) == ordinal(hook::Pipe::Fix));
  const auto scenarioPipe = static_cast<hook::Pipe>(pipe);
  activation_->own.pipes.awaitTurn(watched_.cube.core, scenarioPipe);
  if (pipe == CorePipe::Mte2) {
    // Inputs are read at this moment, so other actors get their chance to change them first.
    watched_.cube.core.yield();
  }
  path_.perform(work, queueOf(scenarioPipe), combine_);
}

uint64_t EngineCore::decode(const Instruction& instruction) {
  const Decoder& decoder = decoders().find(instruction.name)->second;
  combine_ = nullptr;
  if (!instruction.name.ends_with("_to_gm")) {
    return decoder.decode(*this, instruction);
  }
  // An atomic write meets what memory holds when it lands, so the work itself makes a plain one.
  const GlobalWrite write = globalWriteOf(*this, instruction);
  combine_ = combinerFor(write.atomic, write.type);
  const uint64_t kept = std::exchange(control, withoutAtomicMode(control));
  decoder.decode(*this, instruction);
  control = kept;
  return 0;
}

}  // namespace kfcheck::kernel
