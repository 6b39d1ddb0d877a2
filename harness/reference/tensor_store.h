#pragma once

#include "harness/reference/plan.h"

namespace kfcheck {

/// A case's tensors in the machine's memory, each between two guard bands.
class TensorStore {
 public:
  static constexpr std::byte kSentinel{0xCD};

  /// `origins` gives the start of each memory, by position.
  TensorStore(const Plan& plan, Memory& memory, std::array<Address, 3> origins, uint64_t dataSeed);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] Range range(size_t instance) const;
  [[nodiscard]] std::span<const std::byte> bytes(size_t instance) const;
  /// The same, for a look at some elements while the kernel runs.
  [[nodiscard]] std::span<const std::byte> look(size_t instance, int64_t first, int64_t count) const;
  /// From the offset to the end of the tensor.
  [[nodiscard]] Tensor view(TensorRef tensor, CoreId core) const;
  /// Those that a call names, in the order of its arguments.
  [[nodiscard]] std::array<Tensor, 2> viewsOf(const Call& call, CoreId core) const;
  /// The instance that holds an address.
  [[nodiscard]] std::optional<size_t> find(Address address) const;
  /// The first guard byte that has changed, counted from the start of the tensor.
  [[nodiscard]] std::optional<int64_t> damagedGuard(size_t instance) const;

  /// The Write statement.
  void fillAfresh(const Call& call, CoreId core);
  /// A DataCopy between GM and UB. Bursts that leave either tensor are dropped.
  void copy(const Call& call, CoreId core);

 private:
  [[nodiscard]] uint64_t seedOf(size_t instance, uint64_t generation) const;

  const Plan& plan_;
  Memory& memory_;
  std::array<Address, 3> origins_;
  uint64_t dataSeed_;
  std::array<uint64_t, kMaxVectorCores> writes_{};
  /// Instances by address.
  std::vector<size_t> ordered_;
};

}  // namespace kfcheck
