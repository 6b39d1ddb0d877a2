#include <fmt/core.h>

#include <bit>

#include "harness/foreign/device/enums.h"
#include "harness/kernel/launch/decoders.h"
#include "harness/kernel/launch/kernel_core.h"

namespace kfcheck::kernel {
namespace {

template <class Decode>
Decoder scalar(std::string name, Decode decode) {
  return {std::move(name), [decode](Issuer& core, const Instruction& instruction) {
            if constexpr (std::is_void_v<std::invoke_result_t<Decode, KernelCore&, const Instruction&>>) {
              decode(static_cast<KernelCore&>(core), instruction);
              return uint64_t{0};
            } else {
              return static_cast<uint64_t>(decode(static_cast<KernelCore&>(core), instruction));
            }
          }};
}

template <class Compute>
Decoder onWord(std::string name, Compute compute) {
  return scalar(std::move(name),
                [compute](KernelCore&, const Instruction& instruction) { return compute(instruction.word(0)); });
}

/// The place of the lowest bit that is set, or else -1.
int64_t lowestBit(uint64_t word) { return word == 0 ? -1 : std::countr_zero(word); }

void dcci(KernelCore& core, const Instruction& instruction) {
  if (instruction.arguments.size() == 3 && instruction.word(2) == CACHELINE_ATOMIC) {
    instruction.refuse("an atomic write-back");
  }
  // CACHELINE_UB acts on lines of UB alone.
  if (instruction.arguments.size() < 3 || instruction.word(2) != CACHELINE_UB) {
    instruction.word(1) == ENTIRE_DATA_CACHE ? core.scalarMemory().dcciAll()
                                             : core.scalarMemory().dcci(instruction.address(0));
  }
}

/// The pointer and an offset in bytes start at `first`.
Range directRange(const Instruction& instruction, size_t first) {
  return {instruction.address(first) + instruction.word(first + 1),
          static_cast<uint64_t>(byteCount(instruction.type(first), 1))};
}

void assertionFailed(KernelCore& core, const Instruction& instruction) {
  const auto* condition = reinterpret_cast<const char*>(instruction.word(0));
  core.halt({Check::CrashAssertion, condition,
             fmt::format("On {}, the assertion {} fails.", core.log().describe(core.number()), condition),
             "A build for the device drops ASSERT, and goes on from a state that the code does not expect."});
}

}  // namespace

std::vector<Decoder> scalarDecoders() {
  using In = const Instruction&;
  std::vector<Decoder> decoders{
      scalar("get_block_idx", [](KernelCore& core, In) { return core.number().block; }),
      scalar("get_block_num", [](KernelCore& core, In) { return core.block().device.request.blocks; }),
      scalar("get_subblockid", [](KernelCore& core, In) { return core.id() == CoreId::Aic ? 0 : ordinal(core.id()); }),
      scalar("get_subblockdim",
             [](KernelCore& core, In) {
               return core.id() == CoreId::Aic ? 1 : core.block().device.request.task.vectorCores;
             }),
      scalar("get_coreid", [](KernelCore& core, In) { return core.number().index(); }),
      // Time passes with the work that is done, so that a loop which waits for some cycles ends.
      scalar("get_sys_cnt", [](KernelCore& core, In) { return core.log().work; }),
      scalar("get_imm", [](KernelCore&, In instruction) { return instruction.word(0); }),

      scalar("dcci", dcci),
      scalar("dc_preload",
             [](KernelCore& core, In instruction) {
               if (const Allocation* near = core.block().device.memory.global().near(instruction.address(0));
                   near != nullptr && near->range.contains(instruction.address(0) + instruction.word(1))) {
                 core.scalarMemory().preload(instruction.address(0) + instruction.word(1));
               }
             }),
      scalar("ld_dev",
             [](KernelCore& core, In instruction) {
               uint64_t value = 0;
               core.scalarMemory().loadDirectly(directRange(instruction, 0), reinterpret_cast<std::byte*>(&value));
               return value;
             }),
      scalar("st_dev",
             [](KernelCore& core, In instruction) {
               core.scalarMemory().storeDirectly(directRange(instruction, 1),
                                                 reinterpret_cast<const std::byte*>(&instruction.at(0).bits));
             }),

      onWord("sff1", lowestBit),
      onWord("sff0", [](uint64_t word) { return lowestBit(~word); }),
      onWord("bcnt1", [](uint64_t word) { return std::popcount(word); }),
      onWord("bcnt0", [](uint64_t word) { return std::popcount(~word); }),
      onWord("clz", [](uint64_t word) { return std::countl_zero(word); }),
      scalar(
          "sbitset0",
          [](KernelCore&, In instruction) { return instruction.word(0) & ~(uint64_t{1} << instruction.field(1, 6)); }),
      scalar("sbitset1",
             [](KernelCore&, In instruction) { return instruction.word(0) | uint64_t{1} << instruction.field(1, 6); }),

      scalar("kfcheck_buffer",
             [](KernelCore& core, In instruction) {
               core.ubLayout.add({instruction.offset(0), instruction.offset(0) + instruction.offset(1)});
             }),
      scalar("kfcheck_forget_buffers", [](KernelCore& core, In) { core.ubLayout = {}; }),
      scalar("kfcheck_handshake", [](KernelCore& core, In instruction) { core.handshakes += instruction.offset(0); }),
      scalar("kfcheck_assertion_failed", assertionFailed),
      scalar("trap",
             [](KernelCore& core, In) {
               core.halt({Check::CrashAssertion, "trap",
                          fmt::format("On {}, an assertion fails or the code calls Trap.",
                                      core.log().describe(core.number())),
                          "The device stops here too."});
             }),
  };
  // These change only the speed, order what is in order here anyway, or prepare atomic write-backs.
  for (const char* name : {"dsb", "set_st_atomic_cfg", "preload", "set_ffts_base_addr", "__sync_all_stub",
                           "__ib_set_stub", "__ib_wait_stub"}) {
    decoders.push_back(scalar(name, [](KernelCore&, In) {}));
  }
  return decoders;
}

}  // namespace kfcheck::kernel
