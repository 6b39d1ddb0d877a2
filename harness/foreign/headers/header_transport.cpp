#include "harness/foreign/headers/header_transport.h"

#include <fmt/core.h>

#include "harness/checks/wire_layout.h"
#include "harness/sim/arena.h"
#include "harness/sim/target.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

uint32_t bounded(std::string_view constant, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    throw BrokenTarget({"queue.layout", std::string(constant),
                        fmt::format("{} is {}, outside {} to {}.", constant, value, least, most)});
  }
  return static_cast<uint32_t>(value);
}

uint64_t workspaceOf(Core& core) { return core.machine().map().workspace.begin.value; }

}  // namespace

QueueModule::QueueModule(const std::filesystem::path& path, Chip chip) : module(path) {
  module.describe<table::DescribeQueue>()(table);
  if (std::optional<Finding> fault = faultOfWireFormat(table.wire)) {
    throw BrokenTarget(std::move(*fault));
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

Activation::Context HeaderTransport::context(Core& core, std::optional<Seat> seat) const {
  const Seat own{core.machine().launch().block, core.id() == CoreId::Aic ? CoreId::Aiv0 : core.id()};
  return {shared_, core, queue_.module.image(), seat.value_or(own)};
}

uint64_t HeaderTransport::packHead(Core& core, FunctionCode function, InstanceId instance) {
  return Activation(context(core)).run([&] {
    return table_.packHead(static_cast<uint32_t>(function), static_cast<uint16_t>(instance));
  });
}

Head HeaderTransport::unpackHead(Core& core, uint64_t word) {
  const table::Head head = Activation(context(core)).run([&] { return table_.unpackHead(word); });
  return {FunctionCode{head.function}, static_cast<InstanceId>(head.instance), head.valid};
}

Address HeaderTransport::region(Core& core, Seat seat, uint64_t (*find)(uint64_t, int)) {
  return {Activation(context(core, seat)).run([&] { return find(workspaceOf(core), static_cast<int>(seat.core)); })};
}

std::optional<Address> HeaderTransport::counter(Core& core, Seat seat, InstanceId object) {
  const uint64_t address = Activation(context(core, seat)).run([&] {
    return table_.counter(workspaceOf(core), static_cast<uint32_t>(seat.index()), static_cast<uint32_t>(object));
  });
  return address != 0 ? std::optional(Address{address}) : std::nullopt;
}

void HeaderTransport::clearWorkspace(Core& core, CoreId owner) {
  Activation(context(core, Seat{core.machine().launch().block, owner})).run([&] {
    table_.clearWorkspace(workspaceOf(core));
  });
}

template <class Operation>
Address HeaderTransport::moveCursor(Core& core, RingCursor& cursor, Operation operation) {
  table::Cursor plain{cursor.start.value, cursor.slot.value, cursor.position};
  Activation activation(context(core));
  const uint64_t slot = activation.run([&] { return operation(plain); });
  const CodeSite movedAt = activation.cursorMovedAt();
  cursor = {{plain.start}, {plain.slot}, plain.position, movedAt == CodeSite::None ? cursor.movedAt : movedAt};
  return {slot};
}

Address HeaderTransport::allocate(Core& core, RingCursor& cursor) {
  core.beginPoll();
  return moveCursor(core, cursor, table_.allocate);
}

std::optional<Address> HeaderTransport::receive(Core& core, RingCursor& cursor) {
  const Address slot = moveCursor(core, cursor, table_.receive);
  return slot != Address{} ? std::optional(slot) : std::nullopt;
}

void HeaderTransport::free(Core& core, Address slot) {
  Activation(context(core)).run([&] { table_.free(slot.value); });
}

void HeaderTransport::rollBack(Core& core, RingCursor& cursor) {
  moveCursor(core, cursor, [&](table::Cursor& plain) {
    table_.rollBack(plain);
    return plain.slot;
  });
}

}  // namespace kfcheck
