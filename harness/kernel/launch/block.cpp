#include "harness/kernel/launch/block.h"

#include "harness/kernel/launch/kernel_core.h"

namespace kfcheck::kernel {
namespace {

/// Each is a normal number in every format, so that arithmetic on padding stays fast.
std::byte garbageByte(uint64_t garbage) {
  constexpr std::array<uint8_t, 4> kBytes{0x4D, 0xC9, 0x3B, 0xD2};
  return std::byte{kBytes[garbage == 0 ? 0 : 1 + (garbage - 1) % 3]};
}

}  // namespace

Block::Block(Device& shared, uint32_t index, Address ssbufPlace)
    : device(shared),
      number(index),
      ssbuf(ssbufPlace),
      machine({.chip = shared.request.chip, .block = index, .ratio = shared.request.task.vectorCores},
              shared.memory.global().memory(), {.tensors = GlobalMemory::extent()}, *this) {
  for (const CoreId id : kCores) {
    buffers_[ordinal(id)] = std::make_unique<CubeState>(
        shared.request.chip, id, UnwrittenBytes{.garbage = garbageByte(shared.conditions.garbage), .usable = true});
    // Above the part for kernels, chip 3510 has some UB for the vendor's own code, which builds its messages there.
    const int64_t reservedUb = shared.request.chip == Chip::Ascend3510 ? 8 * kKiB : 0;
    buffersOf(id).view(Space::Ub, DataType::Uint8).buffer->extendBy(reservedUb);
    if (shared.request.task.has(id)) {
      cores_.push_back(std::make_unique<KernelCore>(*this, id));
    }
  }
  machine.signals().staleLoad.connect<&Block::onStaleLoad>(this);
  machine.signals().writeUndone.connect<&Block::onWriteUndone>(this);
  machine.signals().writtenBack.connect<&Block::onWrittenBack>(this);
}

Block::~Block() = default;

KernelCore& Block::coreOf(CoreId id) { return id == CoreId::Aic ? *cores_.back() : *cores_[ordinal(id)]; }

void Block::yield(CoreId core) { coreOf(core).pause(); }

void Block::onStaleLoad(Core& core, Range range, const CachedLine& line) {
  coreOf(core.id()).scalarMemory().onStaleLoad(range, line);
}

void Block::onWriteUndone(Core& core, const CachedLine& line) { coreOf(core.id()).scalarMemory().onWriteUndone(line); }

void Block::onWrittenBack(Core& core, Address line, uint64_t bytes) {
  coreOf(core.id()).scalarMemory().onWrittenBack(line, bytes);
}

}  // namespace kfcheck::kernel
