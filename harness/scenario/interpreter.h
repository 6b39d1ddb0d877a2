// Unrolls a program into calls with plain numbers for arguments.
#pragma once

#include <functional>

#include "harness/scenario/scenario.h"
#include "model/client/matmul_client.h"

namespace kfcheck {

struct TensorRef {
  TensorId id{};
  /// In elements.
  int64_t offset = 0;

  auto operator<=>(const TensorRef&) const = default;
  TensorRef operator+(int64_t elements) const { return {id, offset + elements}; }
};

struct FieldValue {
  size_t field = 0;
  int64_t value = 0;
  std::optional<TensorId> tensor;
};

struct Call {
  Op op = Op::End;
  InstanceId object{};
  int line = 0;
  std::array<TensorRef, 2> tensors{};
  std::array<int64_t, kParamCount> values{};
  std::vector<FieldValue> fields;

  int64_t operator[](Param param) const { return values[ordinal(param)]; }
  [[nodiscard]] bool flag(Param param) const { return (*this)[param] != 0; }
  [[nodiscard]] int32_t int32(Param param) const { return static_cast<int32_t>((*this)[param]); }
  [[nodiscard]] uint32_t uint32(Param param) const { return static_cast<uint32_t>((*this)[param]); }
  [[nodiscard]] uint64_t word() const { return static_cast<uint64_t>((*this)[Param::Value]); }

  // The arguments, in the types that the client takes.
  [[nodiscard]] Sync sync() const { return flag(Param::Sync) ? Sync::Yes : Sync::No; }
  [[nodiscard]] Shape tail() const { return {int32(Param::M), int32(Param::N), int32(Param::K)}; }
  [[nodiscard]] OrgShape orgShape() const;
  [[nodiscard]] WriteMode writeMode() const;
  [[nodiscard]] BatchCall batch() const;
  [[nodiscard]] Hf32 hf32() const { return {flag(Param::Enable), flag(Param::Mode)}; }
  /// The input that a SetTensor call sets.
  [[nodiscard]] Role inputRole() const;
  /// What an Init sends.
  [[nodiscard]] Tiling tiling(const ObjectDecl& declared) const;

  /// As a kernel would write it.
  [[nodiscard]] std::string print(const Scenario& scenario) const;
};

/// What Iterate returned, and how many tiles its run has.
struct IterateResult {
  bool more = false;
  int64_t tiles = 0;
};

using CallHandler = std::function<IterateResult(const Call&)>;

/// Returns the line of a `while` that would never end, if the program stopped at one. Throws InputError.
std::optional<int> interpret(const Scenario& scenario, CoreId core, const CallHandler& handle);

}  // namespace kfcheck
