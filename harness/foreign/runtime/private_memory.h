#pragma once

#include <list>
#include <span>
#include <vector>

#include "harness/foreign/device/tables.h"
#include "harness/foreign/runtime/module.h"

namespace kfcheck {

inline Range hostRange(const volatile void* bytes, uint64_t count) {
  return {{reinterpret_cast<uint64_t>(bytes)}, count};
}
inline std::byte* hostBytes(Address address) { return reinterpret_cast<std::byte*>(address.value); }

/// Something that kfcheck has made room for, and lends to foreign code.
struct Variable {
  enum class Kind : uint8_t {
    /// A matmul object of the cube core. To read what has not been set is a finding.
    Service,
    /// One of a vector core. It sends all of its message, set or not.
    Client,
    /// The services of both vector cores point to it, so neither may write it.
    Tiling,
  };

  Kind kind = Kind::Service;
  Range range;
  /// For each byte of a service.
  std::vector<bool> isSet;

  [[nodiscard]] std::byte* bytes() const { return hostBytes(range.begin); }
};

/// What one core alone can reach: its local variables, its objects and its copy of each static variable.
///
/// Each core has one such memory in the process, at the same address in every case.
class PrivateMemory {
 public:
  static constexpr uint64_t kStackBytes = 128 * kKiB;

  explicit PrivateMemory(CoreId core);

  [[nodiscard]] std::byte* stackBase() const { return storage_.data(); }
  /// It holds garbage. Throws NotModelled if there is no room.
  Variable& allocate(Variable::Kind kind, uint64_t bytes);
  /// A copy of a tiling, which lasts as long as the case.
  Tiling* lend(const Tiling& tiling);
  [[nodiscard]] Variable* variableHolding(Range range);
  /// The core's copy, which starts with the initial value.
  std::byte* copyOf(const Module::Static& variable);

  /// While the core's code is not running.
  std::byte* stackTop;

 private:
  std::byte* take(uint64_t bytes);

  std::span<std::byte> storage_;
  uint64_t taken_ = kStackBytes;
  std::list<Variable> variables_;
  /// By id.
  std::vector<std::byte*> statics_;
};

}  // namespace kfcheck
