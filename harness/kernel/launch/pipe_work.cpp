#include "harness/kernel/launch/pipe_work.h"

#include <fmt/core.h>

#include "harness/support/not_modelled.h"
#include "model/cube/fault.h"

namespace kfcheck::kernel {

CubeOperand PipeWork::inBlock(CoreId owner, Space space, DataType type, int64_t offset) {
  return core_.block().buffersOf(space == Space::Ub ? owner : CoreId::Aic).view(space, type, offset);
}

CubeOperand PipeWork::global(Address address, DataType type) {
  LaunchMemory::Region& region = core_.block().device.memory.regionOf({address, 0});
  allocation_ = region.allocation;
  return CubeOperand::at(*region.buffer, type, static_cast<int64_t>(address - region.allocation->range.begin));
}

void PipeWork::perform(const Work& work) {
  std::vector<OperandAccess> accesses;
  state().accesses = &accesses;
  try {
    work(*this);
  } catch (const NotModelled& gap) {
    throw NotModelledAt(gap, origin_.site);
  } catch (const CubeFault& fault) {
    if (fault.subject() != name(Space::Gm) || allocation_ == nullptr) {
      throw;
    }
    refuse(fault.kind(), fault.subject(), fault.what(), ": ", allocation_->name);
  }
  state().accesses = nullptr;
  if (accesses.empty()) {
    return;
  }
  core_.log().note(core_.number(), Moment::Kind::Call, origin_.instruction, origin_.site);
  requireInsideBuffers(accesses);
  LaunchMemory& memory = core_.block().device.memory;
  const Tick tick = clock_.advance(origin_.pipe);
  // A copy of bytes has no type of its own, so what it writes has the type of what it reads.
  std::optional<DataType> copied;
  std::stable_partition(accesses.begin(), accesses.end(),
                        [](const OperandAccess& access) { return access.use == Use::Read; });
  for (const OperandAccess& access : accesses) {
    const CubeOperand& operand = access.operand;
    LaunchMemory::Region& region = memory.regionOf(*operand.buffer);
    if (origin_.isHandshake && region.allocation != nullptr && access.use == Use::Read) {
      region.history.learnWriters(clock_, operand.offset + access.walk.footprint().begin,
                                  operand.offset + access.walk.footprint().end);
      continue;
    }
    const bool isCopy = origin_.instruction.starts_with("copy_") && origin_.pipe != CorePipe::Fix;
    // The API also moves elements of any type through the vector unit as unsigned integers.
    const bool isMoved = isCopy || operand.type == DataType::Uint16 || operand.type == DataType::Uint32;
    if (isMoved && access.use == Use::Read && !access.walk.empty()) {
      const SharedUse source = region.history.lastWriter(operand.offset + access.walk.origin);
      copied = source != nullptr ? source->type : std::nullopt;
    }
    const bool isTyped = !isMoved || isFloating(operand.type);
    const auto use = std::make_shared<MemoryUse>(MemoryUse{tick, clock_, access.use, origin_.site, origin_.instruction,
                                                           origin_.issued, isTyped ? operand.type : copied});
    if (region.allocation != nullptr) {
      passCaches(region.allocation->range.begin + static_cast<uint64_t>(operand.offset), access);
    }
    // Scalar code may have had to go on while this work was held up. The vendor's compiler would have ordered the two.
    memory.record(region, use, operand.offset, access.walk, [&](const MemoryUse& earlier) {
      return (earlier.tick.core == core_.number() && earlier.tick.pipe == CorePipe::Scalar &&
              core_.id() != CoreId::Aic) ||
             (origin_.isHandshake && region.allocation != nullptr);
    });
  }
}

// Reading past a buffer is common, and harmless unless the garbage reaches an output.
void PipeWork::requireInsideBuffers(std::span<const OperandAccess> accesses) {
  std::optional<Footprint> buffer;
  int64_t reached = -1;
  for (const auto& [operand, walk, use] : accesses) {
    if (operand.space() != Space::Ub || use == Use::Read || walk.empty()) {
      continue;
    }
    // The last repeat of a vector instruction is an access of its own, which goes on from the others.
    const int64_t start = operand.offset + walk.footprint().begin;
    buffer = start == reached ? buffer : origin_.layout.bufferAt(start);
    reached = operand.offset + walk.footprint().end;
    if (buffer && reached > buffer->end) {
      report({Check::MemoryOutOfBounds, "UB buffer",
              fmt::format("On {}, {} writes up to byte {} of a buffer that has {} bytes, and begins at byte {} of UB.",
                          core_.log().describe(core_.number()), origin_.instruction, reached - buffer->begin,
                          buffer->end - buffer->begin, buffer->begin),
              "Compare the length in InitBuffer, which counts bytes, with the count and the strides of this call."});
    }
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
