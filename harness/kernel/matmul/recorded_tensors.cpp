#include "harness/kernel/matmul/recorded_tensors.h"

#include <fmt/core.h>

#include "model/cube/fault.h"

namespace kfcheck::kernel {
namespace {

constexpr size_t kMostTensors = 4096;

/// Empty, at the address itself, if no allocation holds it. That is no fault until the tensor is used.
Footprint allocationAround(Issuer& core, int64_t address) {
  Footprint allocation{address, address};
  core.issue(CorePipe::Scalar, [&](Datapath& path) {
    try {
      const CubeOperand operand = Location{Space::Gm, DataType::Uint8, address}.in(path);
      allocation = {address - operand.offset + operand.tensor.begin, address - operand.offset + operand.tensor.end};
    } catch (const CubeFault&) {
      allocation = {address, address};
    }
  });
  return allocation;
}

}  // namespace

// The intent keeps a view of the positions, so they must never move.
RecordedTensors::RecordedTensors(Scenario& scenario, Plan& plan) : scenario_(scenario), plan_(plan) {
  plan_.types.positions.resize(kMostTensors);
}

std::optional<TensorRef> RecordedTensors::find(Issuer& core, const RecordedValue& value, Role role, ElementType type,
                                               bool isCopiedWhole) {
  if (value.memory == RecordedMemory::Other) {
    return std::nullopt;
  }
  const auto position = static_cast<Position>(value.memory);
  const Space space = std::array{Space::Gm, Space::Ub, Space::L1}[ordinal(position)];
  const int64_t address = bitField(value.bits, 0, 48);
  const int64_t bits = bitsOf(type);
  Footprint bytes;
  if (position == Position::Gm) {
    bytes = allocationAround(core, address);
    bytes.begin = (address - bytes.begin) * 8 % bits == 0 ? bytes.begin : address;
  } else {
    const int64_t size =
        roundUp(static_cast<int64_t>(bytesOf(type, static_cast<int64_t>(value.elements))), kBlockBytes);
    const int64_t end = std::max(address, capacityOf(space, core.chip()));
    bytes = {address, isCopiedWhole ? std::min(end, address + size) : end};
  }
  const std::tuple key(position, bytes.begin, bytes.end, type);
  if (!ids_.contains(key)) {
    if (starts_.size() == kMostTensors) {
      return std::nullopt;
    }
    const auto id = ids_[key] = static_cast<TensorId>(starts_.size());
    const int64_t elements = (bytes.end - bytes.begin) * 8 / bits;
    const int number = ++named_[ordinal(role)];
    constexpr std::array<std::string_view, kRoleCount> kNames{"a", "b", "c", "bias", "quant", "scaleA", "scaleB"};
    scenario_.tensors.push_back(
        {.name = number == 1 ? std::string(kNames[ordinal(role)]) : fmt::format("{}_{}", kNames[ordinal(role)], number),
         .position = position,
         .type = type,
         .elements = elements});
    starts_.push_back({space, DataType::Uint8, bytes.begin});
    plan_.types.positions[ordinal(id)] = position;
    plan_.types.elements.push_back(type);
    plan_.types.shared.push_back(position == Position::Gm);
    plan_.instanceOf.push_back({ordinal(id), ordinal(id)});
    plan_.instances.push_back({.id = id, .type = type, .position = position, .elements = elements});
  }
  return TensorRef{ids_[key], (address - bytes.begin) * 8 / bits};
}

}  // namespace kfcheck::kernel
