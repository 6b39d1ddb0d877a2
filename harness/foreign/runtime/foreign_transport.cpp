#include "harness/foreign/runtime/foreign_transport.h"

#include <fmt/core.h>

#include <algorithm>
#include "harness/checks/wire_layout.h"
#include "harness/sim/arena.h"
#include "harness/sim/target.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

uint32_t bounded(std::string_view constant, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    throw BrokenTarget({Check::QueueLayout, Subject(constant),
                        fmt::format("{} is {}, outside {} to {}.", constant, value, least, most)});
  }
  return static_cast<uint32_t>(value);
}

TransportLimits limitsInSsbuf(const table::Queue& table) {
  constexpr int64_t kLastFlag = kEventIdCount - 1;
  return {.kind = TransportKind::Ssbuf,
          .ringSlots = bounded("the slots of a ring", table.ringSlots, 1, limits::kMaxRingSlots),
          .ringsPerCore = 1,
          .vectorCores = bounded("MIX_NUM", table.vectorCores, kMaxVectorCores, kMaxVectorCores),
          .maxBlocks = kAscend3510.maxBlocks,
          .maxObjects = bounded("MAX_MATMUL_OBJ", table.maxObjects, 1, kLastFlag),
          .eventWindow = bounded("INC_PROCESS_CHECK", table.eventWindow, 1, INT32_MAX),
          .startupEvent = bounded("KFC_SYNC_ID", table.startupEvent, 0, kLastFlag),
          .ssbufBytes = bounded("sizeof(SsbufWorkspaceDesc)", static_cast<int64_t>(table.ssbuf.bytes), 1, kSsbufBytes),
          .firstResultFlag = bounded("WAIT_FIXP", table.ssbuf.firstResultFlag, 0, kLastFlag),
          .l1FreeFlag = bounded("UB_L1_L1_L0AB", table.ssbuf.l1FreeFlag, 0, kLastFlag)};
}

uint64_t workspaceOf(Core& core) { return core.machine().map().workspace.begin.value; }

}  // namespace

CompiledQueue::CompiledQueue(const table::Queue& described, Chip chip) : table(described) {
  const TransportKind kind = table.ssbuf.bytes != 0 ? TransportKind::Ssbuf : TransportKind::Gm;
  if (std::optional<Finding> fault = faultOfWireFormat(table.wire, kind)) {
    throw BrokenTarget(std::move(*fault));
  }
  if (kind == TransportKind::Ssbuf) {
    limits = limitsInSsbuf(table);
    return;
  }
  const auto largest = static_cast<int64_t>(Arena::kWorkspace.bytes);
  limits = {
      .ringSlots = bounded("MAX_MSG_COUNT", table.ringSlots, limits::kMinRingSlots, limits::kMaxRingSlots),
      .ringsPerCore = bounded("BIDIRECTION_NUM", table.ringsPerCore, 1, 64),
      .vectorCores = bounded("MIX_NUM", table.vectorCores, 1, kMaxVectorCores),
      .maxBlocks = std::min(profile(chip).maxBlocks, bounded("MAX_AIC_NUM", table.maxBlocks, 1, INT32_MAX)),
      .maxObjects = bounded("MAX_MATMUL_OBJ", table.maxObjects, 1, 1024),
      .eventWindow = bounded("INC_PROCESS_CHECK", table.eventWindow, 1, INT32_MAX),
      .startupEvent = bounded("KFC_SYNC_ID", table.startupEvent, 0, UINT16_MAX),
      .stagingBytes = bounded("WORKSPACE_UB_SIZE", static_cast<int64_t>(table.stagingBytes), kKiB, largest),
      .releaseRecordBytes = table.releaseRecordBytes,
      .counterBytes = table.counterBytes,
      .workspaceBytes = bounded("sizeof(SysWorkspaceDesc)", static_cast<int64_t>(table.workspaceBytes), 1, largest)};
}

std::vector<Finding> CompiledQueue::faultyDeclarations() const {
  std::vector<Finding> findings;
  for (size_t i = 0; i < table::kForeignFieldCount; ++i) {
    const auto [name, needed] = table::kForeignFields[i];
    if (const uint32_t bits = table.foreignFields[i].bits; bits != 0 && bits < needed) {
      findings.push_back({Check::ArithTruncation, name,
                          fmt::format("{} has {} bits, and its sender has values of {}.", name, bits, needed)});
    }
  }
  return findings;
}

Activation::Context ForeignTransport::context(Core& core, std::optional<CoreOfBlock> coreOfBlock) const {
  return coreOfBlock ? Activation::Context{shared_, core, *coreOfBlock} : Activation::Context::on(shared_, core);
}

uint64_t ForeignTransport::packHead(Core& core, FunctionCode function, InstanceId instance) {
  return Activation(context(core)).run([&] {
    return table_.packHead(static_cast<uint32_t>(function), static_cast<uint16_t>(instance));
  });
}

Head ForeignTransport::unpackHead(Core& core, uint64_t word) {
  const table::Head head = Activation(context(core)).run([&] { return table_.unpackHead(word); });
  return {FunctionCode{head.function}, static_cast<InstanceId>(head.instance), head.valid};
}

Address ForeignTransport::region(Core& core, CoreOfBlock coreOfBlock, uint64_t (*find)(uint64_t, int)) {
  return {Activation(context(core, coreOfBlock)).run([&] {
    return find(workspaceOf(core), static_cast<int>(coreOfBlock.core));
  })};
}

Address ForeignTransport::ring(Core& core, CoreOfBlock coreOfBlock) {
  const Address found = region(core, coreOfBlock, table_.ring);
  return limits().kind == TransportKind::Ssbuf ? core.machine().map().ssbuf.begin + found.value : found;
}

Range ForeignTransport::mailbox(Core& core, CoreOfBlock coreOfBlock) {
  const uint64_t offset = Activation(context(core, coreOfBlock)).run([&] {
    return table_.ssbuf.mailbox(static_cast<int>(coreOfBlock.core));
  });
  return {core.machine().map().ssbuf.begin + offset, table_.ssbuf.mailboxBytes};
}

Range ForeignTransport::l1Record(Core& core, CoreOfBlock coreOfBlock, InstanceId object) {
  const uint64_t offset = Activation(context(core, coreOfBlock)).run([&] {
    return table_.ssbuf.l1Record(static_cast<int>(coreOfBlock.core), static_cast<uint16_t>(object));
  });
  return {core.machine().map().ssbuf.begin + offset, table_.ssbuf.l1RecordBytes};
}

std::optional<Address> ForeignTransport::counter(Core& core, CoreOfBlock coreOfBlock, InstanceId object) {
  const uint64_t address = Activation(context(core, coreOfBlock)).run([&] {
    return table_.counter(workspaceOf(core), static_cast<uint32_t>(coreOfBlock.index()), static_cast<uint32_t>(object));
  });
  return address != 0 ? std::optional(Address{address}) : std::nullopt;
}

void ForeignTransport::clearWorkspace(Core& core, CoreId owner) {
  Activation(context(core, CoreOfBlock{core.machine().launch().block, owner})).run([&] {
    table_.clearWorkspace(workspaceOf(core));
  });
}

template <class Operation>
Address ForeignTransport::moveCursor(Core& core, RingCursor& cursor, Operation operation) {
  table::Cursor plain{cursor.start.value, cursor.slot.value, cursor.position};
  const uint64_t slot = Activation(context(core)).run([&] { return operation(plain); });
  cursor = {{plain.start}, {plain.slot}, plain.position};
  return {slot};
}

Address ForeignTransport::allocate(Core& core, RingCursor& cursor) {
  core.beginPoll();
  return moveCursor(core, cursor, table_.allocate);
}

std::optional<Address> ForeignTransport::receive(Core& core, RingCursor& cursor) {
  const Address slot = moveCursor(core, cursor, table_.receive);
  return slot != Address{} ? std::optional(slot) : std::nullopt;
}

void ForeignTransport::free(Core& core, Address slot) {
  Activation(context(core)).run([&] { table_.free(slot.value); });
}

void ForeignTransport::rollBack(Core& core, RingCursor& cursor) {
  moveCursor(core, cursor, [&](table::Cursor& plain) {
    table_.rollBack(plain);
    return plain.slot;
  });
}

}  // namespace kfcheck
