#pragma once

#include <map>

#include "harness/kernel/copies/location.h"
#include "harness/kernel/device/matmul_record.h"
#include "harness/reference/plan.h"

namespace kfcheck::kernel {

/// Gives the tensors of one core's calls the form that they have in a scenario and its plan. A tensor in global memory
/// is a whole allocation, and one on the chip is what the call was given.
class RecordedTensors {
 public:
  RecordedTensors(Scenario& scenario, Plan& plan);

  /// Nothing if there are too many, or if it lies in no memory that an operand can. `isCopiedWhole` says that the
  /// client moves as much of a local tensor as its size says. Otherwise that size means nothing.
  std::optional<TensorRef> find(Issuer& core, const RecordedValue& value, Role role, ElementType type,
                                bool isCopiedWhole);

  [[nodiscard]] const Location& startOf(TensorId id) const { return starts_[ordinal(id)]; }

 private:
  Scenario& scenario_;
  Plan& plan_;
  std::vector<Location> starts_;
  std::map<std::tuple<Position, int64_t, int64_t, ElementType>, TensorId> ids_;
  std::array<int, kRoleCount> named_{};
};

}  // namespace kfcheck::kernel
