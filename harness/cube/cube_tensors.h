#pragma once

#include <deque>

#include "harness/cube/cube_headers.h"
#include "harness/scenario/scenario.h"
#include "model/cube/cube_state.h"

namespace kfcheck {

/// The tensors of a cube program, in their places and with their first contents.
class CubeTensors {
 public:
  /// Throws InputError. A place that is wrong for the chip is a finding.
  CubeTensors(const Scenario& scenario, CubeState& state, CubeHeaders* headers, uint64_t dataSeed,
              std::vector<Finding>& findings);

  [[nodiscard]] const CubeOperand& operator[](TensorId id) const { return operands_[ordinal(id)]; }
  [[nodiscard]] int64_t elements(TensorId id) const { return elements_[ordinal(id)]; }
  /// Of a tensor in GM.
  std::vector<std::byte> takeBytes(TensorId id) { return std::move(bytes_[ordinal(id)]); }

 private:
  void readContents(const Scenario& scenario);
  [[nodiscard]] std::vector<int64_t> chooseOffsets(const CubeProgram& program) const;

  std::vector<int64_t> elements_;
  std::vector<std::vector<std::byte>> bytes_;
  std::deque<Buffer> global_;
  std::vector<CubeOperand> operands_;
};

}  // namespace kfcheck
