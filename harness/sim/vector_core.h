#pragma once

#include "harness/checks/checkers.h"
#include "harness/sim/client.h"

namespace kfcheck {

/// Runs a core's program through the client, from registration to QUIT.
class VectorCore {
 public:
  VectorCore(const Watched& watched, Checkers& checkers, TensorStore& tensors, CoreId id, Client& client);

  void run();

 private:
  void runProgram();

  /// Returns what Iterate returned.
  bool execute(const Call& call);
  void copy(const Call& call);
  void postRaw(const Call& call);
  [[nodiscard]] Tensor tensorOf(const Call& call, size_t index = 0) const {
    return tensors_.view(call.tensors[index], core_.id());
  }

  const Scenario& scenario_;
  const WireFormat& wire_;
  Cube& cube_;
  Checkers& checkers_;
  TensorStore& tensors_;
  Core& core_;
  Client& client_;
};

}  // namespace kfcheck
