#include "harness/kernel/scenario/engine_datapath.h"

#include <algorithm>
#include <cstring>

#include "harness/foreign/runtime/accesses.h"
#include "harness/sim/arena.h"
#include "model/cube/fault.h"

namespace kfcheck::kernel {
namespace {

/// An engine multiplies its padding all the time. The oracle sees it if that reaches a result.
constexpr UnwrittenBytes kEnginePadding{.usable = true};

void putInto(Buffer& buffer, uint64_t offset, std::span<const std::byte> bytes) {
  const auto at = static_cast<int64_t>(offset);
  const ByteWindow window = buffer.open(0, {at, at + std::ssize(bytes)});
  std::memcpy(window.data(at), bytes.data(), bytes.size());
  window.mark(at, std::ssize(bytes), true);
}

}  // namespace

EngineDatapath::EngineDatapath(const Watched& watched)
    : watched_(watched),
      l1Start_(watched.tensors.plan().memoryBytes[ordinal(Position::Tscm)] != 0 ? kL1InputRoom.begin.value : 0),
      state_(watched.machine.launch().chip, CoreId::Aic, kEnginePadding),
      sharedL1_(Space::L1, state_.chip(), kEnginePadding),
      ub_{Buffer(Space::Ub, state_.chip(), kEnginePadding), Buffer(Space::Ub, state_.chip(), kEnginePadding)} {
  watched.machine.signals().transferIssued.connect<&EngineDatapath::onTransfer>(this);
}

void EngineDatapath::perform(const Work& work, std::optional<PipeId> queue, Combine combine) {
  queue_ = queue;
  windows_.clear();
  globals_.clear();
  std::vector<OperandAccess> accesses;
  state_.accesses = &accesses;
  work(*this);
  state_.accesses = nullptr;
  for (const OperandAccess& access : accesses) {
    const auto window = std::find_if(windows_.begin(), windows_.end(),
                                     [&](const Window& each) { return each.buffer == access.operand.buffer; });
    if (window != windows_.end() && access.use != Use::Read && !access.walk.empty()) {
      publish(access, window->range, combine);
    }
  }
}

void EngineDatapath::publish(const OperandAccess& access, Range window, Combine combine) {
  const Walk& walk = access.walk;
  const int64_t start = access.operand.offset;
  const ByteWindow written =
      access.operand.buffer->open(0, {start + walk.footprint().begin, start + walk.footprint().end});
  for (int64_t column = 0; column < walk.inner.count; ++column) {
    Transfer transfer{.destination = window.begin + static_cast<uint64_t>(start + walk.at(0, column)),
                      .rows = static_cast<uint64_t>(walk.outer.count),
                      .pitch = static_cast<uint64_t>(walk.outer.bytes),
                      .combine = combine};
    for (int64_t row = 0; row < walk.outer.count; ++row) {
      const std::byte* piece = written.data(start + walk.at(row, column));
      transfer.data.insert(transfer.data.end(), piece, piece + walk.pieceBytes);
    }
    Core& aic = watched_.cube.core;
    const Ticket ticket = aic.issue(queue_.value_or(PipeId::Mte2), std::move(transfer));
    if (!queue_) {
      aic.awaitLanded(PipeId::Mte2, ticket);
    }
  }
}

CubeOperand EngineDatapath::inBlock(CoreId owner, Space space, DataType type, int64_t offset) {
  if (space == Space::L1) {
    return inL1(type, offset);
  }
  return space == Space::Ub ? inUb(owner, type, offset) : state_.view(space, type, offset);
}

CubeOperand EngineDatapath::inL1(DataType type, int64_t offset) {
  if (const auto own = static_cast<int64_t>(l1Start_); offset >= own) {
    takeLandedInputs();
    return state_.view(Space::L1, type, offset - own);
  }
  const Range tensors{watched_.machine.map().l1.begin, watched_.tensors.plan().memoryBytes[ordinal(Position::Tscm)]};
  if (tensors.contains(tensors.begin + static_cast<uint64_t>(offset))) {
    putInto(sharedL1_, 0, watched_.machine.memory().read(tensors));
    windows_.push_back({&sharedL1_, tensors});
  }
  return CubeOperand::at(sharedL1_, type, offset);
}

// On the chip, a tensor has the same offset in both vector cores. Here each core's has its own.
CubeOperand EngineDatapath::inUb(CoreId owner, DataType type, int64_t offset) {
  const TensorStore& tensors = watched_.tensors;
  const Address named = Arena::kUbTensors.begin + (static_cast<uint64_t>(offset) - kUbTensorsOffset);
  const std::optional<size_t> instance = watched_.machine.map().ub.contains(named) ? tensors.find(named) : std::nullopt;
  if (!instance || owner == CoreId::Aic || !takesPart(watched_.scenario, owner)) {
    refuse(CubeFault::Kind::Bounds, name(Space::Ub), "the address in UB lies in no tensor of a vector core");
  }
  const Range range = tensors.range(tensors.plan().indexOf(tensors.plan().instances[*instance].id, owner));
  Buffer& buffer = ub_[ordinal(owner)];
  windows_.push_back({&buffer, range});
  // TPipe hands out whole blocks.
  const int64_t bytes = std::min(buffer.size(), roundUp(static_cast<int64_t>(range.bytes), kBlockBytes));
  return {&buffer, type, static_cast<int64_t>(named - tensors.range(*instance).begin), {0, bytes}};
}

Range EngineDatapath::allocationOf(Address address) const {
  const AddressMap& map = watched_.machine.map();
  if (const std::optional<size_t> tensor =
          map.tensors.contains(address) ? watched_.tensors.find(address) : std::nullopt) {
    // A copy into L1 reads whole blocks.
    const Range range = watched_.tensors.range(*tensor);
    return {range.begin, queue_ ? range.bytes : roundUp(range.bytes, kCopyBlockBytes)};
  }
  for (const CoreRegions& ofCore : watched_.regions) {
    if (ofCore.staging.contains(address)) {
      return ofCore.staging;
    }
  }
  if (!map.workspace.contains(address)) {
    refuse(CubeFault::Kind::Bounds, name(Space::Gm), "the address in global memory lies in no tensor");
  }
  // A service writes its release word with the same instructions.
  return {address, std::min(kCacheLineBytes, map.workspace.end() - address)};
}

CubeOperand EngineDatapath::global(Address address, DataType type) {
  const Range allocation = allocationOf(address);
  std::span<std::byte> bytes;
  // The pipes with a queue are those that write.
  if (queue_) {
    output_.resize(std::max<size_t>(output_.size(), allocation.bytes));
    bytes = std::span(output_).first(allocation.bytes);
  } else {
    bytes = {const_cast<std::byte*>(watched_.machine.memory().read(allocation).data()), allocation.bytes};
  }
  Buffer& buffer = globals_.emplace_back(bytes);
  windows_.push_back({&buffer, allocation});
  return CubeOperand::at(buffer, type, static_cast<int64_t>(address - allocation.begin));
}

void EngineDatapath::onTransfer(Core& core, PipeId pipe, const Transfer& transfer) {
  const Range own{watched_.machine.map().l1.begin + l1Start_, watched_.machine.chip().l1Bytes};
  if (own.contains(transfer.extent())) {
    inputs_.push_back({core.id(), pipe, Ticket{ordinal(core.pipe(pipe).lastIssued()) + 1}, transfer});
    inputs_.back().transfer.destination = {transfer.destination - own.begin};
  }
}

void EngineDatapath::takeLandedInputs() {
  Buffer& l1 = *state_.view(Space::L1, DataType::Uint8).buffer;
  std::erase_if(inputs_, [&](const Input& input) {
    const Transfer& transfer = input.transfer;
    const bool hasLanded = watched_.machine.core(input.core).pipe(input.pipe).hasLanded(input.ticket);
    for (uint64_t row = 0; hasLanded && row < transfer.rows; ++row) {
      putInto(l1, transfer.row(row).begin.value,
              std::span(transfer.data).subspan(row * transfer.rowBytes(), transfer.rowBytes()));
    }
    return hasLanded;
  });
}

}  // namespace kfcheck::kernel
