#include "model/queue/model_transport.h"

#include "model/machine/machine.h"
#include "model/queue/wire_structs.h"

namespace kfcheck {
namespace {

Address workspace(Core& core) { return core.machine().map().workspace.begin; }

// The other end writes the slot past this core's cache, so every look starts by dropping the cached line.
bool holdsMessage(Core& core, Address slot) {
  core.dcci(slot);
  return wire::isValid(core.load<uint32_t>(slot));
}

}  // namespace

ModelTransport::ModelTransport(Chip chip, uint32_t mixNum, uint32_t ringSlots)
    : limits_{.ringSlots = ringSlots,
              .vectorCores = mixNum,
              .maxBlocks = profile(chip).maxBlocks,
              .eventWindow = wire::kEventWindow,
              .startupEvent = wire::kStartupEvent,
              .stagingBytes = profile(chip).stagingBytes} {
  limits_.workspaceBytes = WorkspaceLayout(limits_).totalBytes();
}

uint64_t ModelTransport::packHead(Core& /*core*/, FunctionCode function, InstanceId instance) {
  return wire::packHead(static_cast<uint16_t>(function), static_cast<uint8_t>(instance));
}

Head ModelTransport::unpackHead(Core& /*core*/, uint64_t word) {
  const auto head = static_cast<uint32_t>(word);
  return {FunctionCode{wire::functionOf(head)}, InstanceId{wire::instanceOf(head)}, wire::isValid(head)};
}

Address ModelTransport::ring(Core& core, CoreOfBlock coreOfBlock) {
  return workspace(core) + WorkspaceLayout(limits_).rings(coreOfBlock);
}

Address ModelTransport::stagingArea(Core& core, CoreOfBlock coreOfBlock) {
  return workspace(core) + WorkspaceLayout(limits_).staging(coreOfBlock);
}

Address ModelTransport::releaseWord(Core& core, CoreOfBlock coreOfBlock) {
  return workspace(core) + WorkspaceLayout(limits_).releaseWord(coreOfBlock);
}

std::optional<Address> ModelTransport::counter(Core& core, CoreOfBlock coreOfBlock, InstanceId object) {
  return workspace(core) + WorkspaceLayout(limits_).counter(coreOfBlock, object);
}

void ModelTransport::clearWorkspace(Core& core, CoreId owner) {
  const CoreOfBlock coreOfBlock{core.machine().launch().block, owner};
  core.issue(PipeId::Mte3, {ring(core, coreOfBlock), std::vector<std::byte>(limits_.allRingsBytes())});
  core.issue(PipeId::Mte3, {releaseWord(core, coreOfBlock), std::vector<std::byte>(limits_.releaseRecordBytes)});
  core.drain(PipeId::Mte3);
}

Address ModelTransport::allocate(Core& core, RingCursor& cursor) {
  const Address slot = cursor.slot;
  for (core.beginPoll(); holdsMessage(core, slot); core.beginPoll()) {
    core.awaitChange();
  }
  advance(cursor, limits_.ringSlots);
  return slot;
}

std::optional<Address> ModelTransport::receive(Core& core, RingCursor& cursor) {
  const Address slot = cursor.slot;
  if (!holdsMessage(core, slot)) {
    return std::nullopt;
  }
  advance(cursor, limits_.ringSlots);
  return slot;
}

void ModelTransport::free(Core& core, Address slot) {
  constexpr std::array<std::byte, offsetof(wire::Message, body)> kNoHeadOrMark{};
  core.store(slot, kNoHeadOrMark);
  core.dcci(slot);
}

void ModelTransport::rollBack(Core& /*core*/, RingCursor& cursor) { retreat(cursor, limits_.ringSlots); }

}  // namespace kfcheck
