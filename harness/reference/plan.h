// What follows from a scenario before it runs: the size and place of each tensor, and how much work there is.
#pragma once

#include "harness/reference/intent.h"
#include "harness/reference/tensor_types.h"

namespace kfcheck {

struct SharedBytes {
  std::shared_ptr<const void> owner;
  std::span<const std::byte> bytes;
};

/// One core's copy of a tensor, or the only copy of a shared one.
struct TensorInstance {
  enum class Initial : uint8_t { TestData, Sentinel, Zero };

  TensorId id{};
  /// None if shared.
  std::optional<CoreId> owner;
  ElementType type{};
  Position position{};
  int64_t elements = 0;
  Initial initial = Initial::TestData;
  /// Declared contents, which come before `initial`.
  std::optional<SharedBytes> contents;
  /// From the start of its memory.
  uint64_t offset = 0;
  /// On each side.
  uint64_t guardBytes = 0;

  [[nodiscard]] uint64_t bytes() const { return bytesOf(type, elements); }
};

struct Plan {
  static constexpr size_t kUnused = SIZE_MAX;

  /// That of the target which the plan was made for.
  Dialect dialect;
  TensorTypes types;
  std::vector<TensorInstance> instances;
  /// By tensor and core: an index into `instances`.
  std::vector<std::array<size_t, kMaxVectorCores>> instanceOf;
  /// By position.
  std::array<uint64_t, 3> memoryBytes{};

  /// By object and core: every setter that the core ever uses.
  std::vector<std::array<Setters, kMaxVectorCores>> settersUsed;
  std::array<bool, kMaxVectorCores> setsHf32{};

  int64_t calls = 0;
  /// In multiply-adds, as workOf() counts them.
  int64_t work = 0;

  [[nodiscard]] size_t indexOf(TensorId tensor, CoreId core) const {
    return instanceOf[ordinal(tensor)][ordinal(core)];
  }
  [[nodiscard]] const TensorInstance& instance(TensorId tensor, CoreId core) const {
    return instances[indexOf(tensor, core)];
  }
  [[nodiscard]] Position position(TensorRef tensor) const { return types.positions[ordinal(tensor.id)]; }
  [[nodiscard]] ElementType type(TensorRef tensor) const { return types.elements[ordinal(tensor.id)]; }
  /// Whether the cores' IterateAll requests on such an object alternate.
  [[nodiscard]] bool takesTurns(const Signature& object) const {
    return object.sharesOneInput() || (object.sharesBothInputs() && dialect.bothShared == BothShared::InTurns);
  }
  /// Whether both cores wait for one product, which only aiv0 posts.
  [[nodiscard]] bool runsJointly(const Signature& object) const {
    return object.sharesBothInputs() && !takesTurns(object);
  }
  /// The elements from an offset to the end of the tensor.
  [[nodiscard]] int64_t length(TensorRef tensor, CoreId core) const {
    return std::max<int64_t>(0, instance(tensor.id, core).elements - tensor.offset);
  }
  /// What a Read or a Write covers: its count, or else the rest of the tensor.
  [[nodiscard]] int64_t coveredElements(const Call& call, CoreId core) const;
  /// What a DataCopy with no parameter struct moves: its count, or else all of the tensor that lies on the chip.
  [[nodiscard]] int64_t copiedElements(const Call& call, CoreId core) const;
};

/// Follows each core's calls without running them. Throws InputError.
Plan makePlan(const Scenario& scenario, Dialect dialect = {});

/// Whether a core executes its program at all.
inline bool takesPart(const Scenario& scenario, CoreId core) {
  return scenario.launch.launches(core) && scenario.registers(core);
}

}  // namespace kfcheck
