#include "harness/foreign/runtime/private_memory.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/support/not_modelled.h"

namespace kfcheck {
namespace {

constexpr uint64_t kPrivateBytes = 4096 * kKiB;
/// Between two variables, so that running off the end of one reaches no other.
constexpr uint64_t kVariableGap = 128;
// As a pointer it leads nowhere, and as a flag it is set.
constexpr std::byte kUnsetMember{0xA5};

std::span<std::byte> privateStorage(CoreId core) {
  alignas(4096) static std::array<std::array<std::byte, kPrivateBytes>, kCoreCount> storage;
  return storage[ordinal(core)];
}

}  // namespace

PrivateMemory::PrivateMemory(CoreId core) : stackTop(privateStorage(core).data()), storage_(privateStorage(core)) {}

std::byte* PrivateMemory::take(uint64_t bytes) {
  const uint64_t start = roundUp(taken_ + kVariableGap, kVariableGap);
  if (!Range{{}, storage_.size()}.contains({{start}, bytes})) {
    throw NotModelled(fmt::format("The objects and static variables of one core need more than {} bytes.",
                                  kPrivateBytes - kStackBytes));
  }
  taken_ = start + bytes;
  return &storage_[start];
}

Variable& PrivateMemory::allocate(Variable::Kind kind, uint64_t bytes) {
  std::byte* start = take(bytes);
  std::fill_n(start, bytes, kUnsetMember);
  return variables_.emplace_back(
      Variable{kind, hostRange(start, bytes), std::vector(kind == Variable::Kind::Service ? bytes : 0, false)});
}

Tiling* PrivateMemory::lend(const Tiling& tiling) {
  std::byte* bytes = allocate(Variable::Kind::Tiling, table::kTilingRoom).bytes();
  std::fill_n(bytes, table::kTilingRoom, std::byte{0});
  return new (bytes) Tiling(tiling);
}

Variable* PrivateMemory::variableHolding(Range range) {
  if (!hostRange(storage_.data(), taken_).contains(range)) {
    return nullptr;
  }
  const auto found = std::find_if(variables_.begin(), variables_.end(),
                                  [&](const Variable& each) { return each.range.contains(range); });
  return found != variables_.end() ? &*found : nullptr;
}

std::byte* PrivateMemory::copyOf(const Module::Static& variable) {
  statics_.resize(std::max(statics_.size(), variable.id + 1));
  std::byte*& copy = statics_[variable.id];
  if (copy == nullptr) {
    copy = take(variable.range.bytes);
    std::copy_n(hostBytes(variable.range.begin), variable.range.bytes, copy);
  }
  return copy;
}

}  // namespace kfcheck
