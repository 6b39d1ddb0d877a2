// Runs and judges the `aic` program of a scenario, and the vector programs beside it.
#pragma once

#include "harness/cube/cube_headers.h"
#include "harness/scenario/scenario.h"

namespace kfcheck {

struct CubeOutcome {
  struct Tensor {
    std::string name;
    DataType type{};
    int64_t elements = 0;
    std::vector<std::byte> bytes;
  };

  std::vector<Finding> findings;
  /// The final contents of those in GM.
  std::vector<Tensor> tensors;
  /// A hash of each statement's instruction, width and verdict, for a fuzzer to tell what is new.
  std::vector<uint64_t> features;
  int64_t executed = 0;
  int64_t refused = 0;
};

/// Each instruction is held against the reference. One that is refused is skipped. `headers` may be null.
/// Throws InputError.
CubeOutcome runCubeProgram(const Scenario& scenario, CubeHeaders* headers, uint64_t dataSeed);

}  // namespace kfcheck
