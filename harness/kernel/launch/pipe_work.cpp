#include "harness/kernel/launch/pipe_work.h"

#include <fmt/core.h>

#include "harness/support/not_modelled.h"

namespace kfcheck::kernel {

CubeOperand PipeWork::inBlock(CoreId owner, Space space, DataType type, int64_t offset) {
  return core_.block().buffersOf(space == Space::Ub ? owner : CoreId::Aic).view(space, type, offset);
}

CubeOperand PipeWork::global(Address address, DataType type) {
  LaunchMemory::Region& region = core_.block().device.memory.regionOf({address, 0});
  return CubeOperand::at(*region.buffer, type, static_cast<int64_t>(address - region.allocation->range.begin));
}

void PipeWork::perform(const Work& work) {
  std::vector<OperandAccess> accesses;
  state().accesses = &accesses;
  try {
    work(*this);
  } catch (const NotModelled& gap) {
    throw NotModelledAt(gap, origin_.site);
  }
  state().accesses = nullptr;
  if (accesses.empty()) {
    return;
  }
  core_.log().note(core_.number(), Moment::Kind::Call, origin_.instruction, origin_.site);
  LaunchMemory& memory = core_.block().device.memory;
  const Tick tick = clock_.advance(origin_.pipe);
  // A copy of bytes has no type of its own, so what it writes has the type of what it reads.
  std::optional<DataType> copied;
  std::stable_partition(accesses.begin(), accesses.end(),
                        [](const OperandAccess& access) { return access.use == Use::Read; });
  for (const OperandAccess& access : accesses) {
    const CubeOperand& operand = access.operand;
    LaunchMemory::Region& region = memory.regionOf(*operand.buffer);
    const bool isCopy = origin_.pipe == CorePipe::Mte2 || origin_.pipe == CorePipe::Mte3;
    if (isCopy && access.use == Use::Read && !access.walk.empty()) {
      const SharedUse source = region.history.lastWriter(operand.offset + access.walk.origin);
      copied = source != nullptr ? source->type : std::nullopt;
    }
    const bool isTyped = !isCopy || isFloating(operand.type);
    const auto use = std::make_shared<MemoryUse>(MemoryUse{tick, clock_, access.use, origin_.site, origin_.instruction, origin_.issued,
                                                  isTyped ? operand.type : copied});
    if (region.allocation != nullptr) {
      passCaches(region.allocation->range.begin + static_cast<uint64_t>(operand.offset), access);
    }
    // Scalar code may have had to go on while this work was held up. The vendor's compiler would have ordered the two.
    memory.record(region, use, operand.offset, access.walk, [&](const MemoryUse& earlier) {
      return earlier.tick.core == core_.number() && earlier.tick.pipe == CorePipe::Scalar && core_.id() != CoreId::Aic;
    });
  }
}

void PipeWork::passCaches(Address base, const OperandAccess& access) {
  const Walk& walk = access.walk;
  if (access.use == Use::Read) {
    return core_.scalarMemory().requireWrittenBack(base, walk, origin_.site, clock_);
  }
  Memory& memory = core_.block().machine.memory();
  for (int64_t i = 0; i < walk.outer.count; ++i) {
    for (int64_t j = 0; j < walk.inner.count; ++j) {
      memory.modify({base + static_cast<uint64_t>(walk.at(i, j)), static_cast<uint64_t>(walk.pieceBytes)},
                    {.core = core_.id(), .byDma = true});
    }
  }
}

}  // namespace kfcheck::kernel
