#pragma once

#include <deque>

#include "harness/cube/cube_headers.h"
#include "harness/scenario/scenario.h"
#include "model/cube/cube_state.h"

namespace kfcheck {

/// By CoreId.
using CoreStates = std::array<CubeState, kCoreCount>;

/// Small seeded numbers.
void fillWithCubeData(std::span<std::byte> bytes, DataType type, uint64_t seed);

/// The tensors of a cube program, in their places and with their first contents.
class CubeTensors {
 public:
  /// Throws InputError. A place that is wrong for the chip is a finding.
  CubeTensors(const Scenario& scenario, CoreStates& states, CubeHeaders* headers, uint64_t dataSeed,
              std::vector<Finding>& findings);

  /// Each vector core has its own copy of a tensor in UB. The cube core reaches aiv0's.
  [[nodiscard]] CubeOperand operand(TensorId id, CoreId core) const;
  /// Whether any two tensors share a byte of a buffer.
  [[nodiscard]] bool overlap() const;
  [[nodiscard]] int64_t elements(TensorId id) const { return elements_[ordinal(id)]; }
  /// Of a tensor in GM.
  std::vector<std::byte> takeBytes(TensorId id) { return std::move(bytes_[ordinal(id)]); }

 private:
  void readContents(const Scenario& scenario);
  [[nodiscard]] std::vector<int64_t> chooseOffsets(const CubeProgram& program) const;

  Buffer* secondUb_;
  std::vector<int64_t> elements_;
  std::vector<std::vector<std::byte>> bytes_;
  std::deque<Buffer> global_;
  std::vector<CubeOperand> operands_;
};

}  // namespace kfcheck
