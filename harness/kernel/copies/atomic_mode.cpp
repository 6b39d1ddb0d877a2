#include "harness/kernel/copies/atomic_mode.h"

#include <fmt/core.h>

#include "harness/kernel/copies/commands.h"

namespace kfcheck::kernel {
namespace {

// The mode is two fields of the control register. A type of 0 turns it off.
constexpr int kAtomicTypeBit = 6;
constexpr int kAtomicTypeBits = 3;
constexpr int kAtomicOperationBit = 9;
constexpr int kAtomicOperationBits = 2;
constexpr std::array kAtomicTypes{DataType::Float, DataType::Half, DataType::Int16,
                                  DataType::Int32, DataType::Int8, DataType::Bfloat16};
constexpr std::array kAtomicOperations{Atomic::Add, Atomic::Max, Atomic::Min};

struct AtomicModeWatch : UnitState {
  CodeSite lastSet = CodeSite::None;

  void kernelEnded(Issuer& core) override {
    if (bitField(core.control, kAtomicTypeBit, kAtomicTypeBits) != 0) {
      core.report(
          {.check = Check::CubeAdvisory,
           .subject = "atomic",
           .message = fmt::format("The kernel ends on {} with the atomic mode that is set here still on, and the "
                                  "next kernel inherits it.",
                                  name(core.id())),
           .advice = "Call SetAtomicNone after the last atomic write.",
           .severity = Severity::Warning,
           .blame = Blame::Caller,
           .site = lastSet});
    }
  }
};

Decoder controlFieldDecoder(std::string name, int lowest, int bits, uint64_t value) {
  return commandDecoder(std::move(name), [=](Issuer& core, const Instruction& call) {
    call.requireCount(0);
    const uint64_t field = ((uint64_t{1} << bits) - 1) << lowest;
    core.control = (core.control & ~field) | value << lowest;
    core.unit<AtomicModeWatch>().lastSet = core.site();
  });
}

}  // namespace

GlobalWrite globalWriteOf(const Issuer& core, const Instruction& call) {
  const auto type = static_cast<size_t>(bitField(core.control, kAtomicTypeBit, kAtomicTypeBits));
  const auto operation = static_cast<size_t>(bitField(core.control, kAtomicOperationBit, kAtomicOperationBits));
  if (type == 0) {
    return {};
  }
  if (type > kAtomicTypes.size() || operation >= kAtomicOperations.size()) {
    call.refuse("a reserved atomic mode");
  }
  return {kAtomicOperations[operation], kAtomicTypes[type - 1]};
}

uint64_t withoutAtomicMode(uint64_t control) {
  return control & ~(((uint64_t{1} << kAtomicTypeBits) - 1) << kAtomicTypeBit);
}

std::vector<Decoder> atomicModeDecoders() {
  std::vector<Decoder> decoders;
  uint64_t value = 0;
  for (const std::string_view type : {"none", "f32", "f16", "s16", "s32", "s8", "bf16"}) {
    decoders.push_back(
        controlFieldDecoder(fmt::format("set_atomic_{}", type), kAtomicTypeBit, kAtomicTypeBits, value++));
  }
  value = 0;
  for (const std::string_view operation : {"add", "max", "min"}) {
    decoders.push_back(controlFieldDecoder(fmt::format("set_atomic_{}", operation), kAtomicOperationBit,
                                           kAtomicOperationBits, value++));
  }
  return decoders;
}

}  // namespace kfcheck::kernel
