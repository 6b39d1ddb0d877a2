#pragma once

#include "harness/checks/checkers.h"
#include "model/client/matmul_client.h"

namespace kfcheck {

/// Runs a core's program through the client, from registration to QUIT.
class VectorCore {
 public:
  VectorCore(const Watched& watched, Checkers& checkers, TensorStore& tensors, Transport& transport, CoreId id,
             uint64_t dataSeed);

  void run();

 private:
  /// Returns what Iterate returned.
  bool callObject(const Call& call);
  void callSetter(MatmulClient& client, const Call& call);
  void callStatement(const Call& call);
  void copy(const Call& call);
  void postRaw(const Call& call);
  [[nodiscard]] Tensor tensorOf(const Call& call, size_t index = 0) const {
    return tensors_.view(call.tensors[index], core_.id());
  }

  const Scenario& scenario_;
  Checkers& checkers_;
  TensorStore& tensors_;
  Core& core_;
  ClientEndpoint endpoint_;
  std::vector<MatmulClient> clients_;
  uint64_t garbage_;
};

}  // namespace kfcheck
