#pragma once

#include "model/client/client_endpoint.h"
#include "model/matmul/l1_inputs.h"
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {

/// An object's inputs in UB, with the SSBuffer transport. Nothing is copied when they are set: each run takes them to
/// L1, once the cube core has its request in hand.
class UbInputs {
 public:
  UbInputs(ClientEndpoint& endpoint, InstanceId instance, const Signature& signature)
      : endpoint_(endpoint), instance_(instance), signature_(signature) {}

  void set(Role role, const Tensor& tensor, bool transposed) { inputs_[ordinal(role)] = {tensor, transposed}; }
  void forget(Role role) { inputs_[ordinal(role)].reset(); }
  /// As Init does to an input that an earlier run has used.
  void stopTransposing(Role role);

  /// After the post that starts a run.
  void copyToL1(Shape shape);

 private:
  struct Input {
    Tensor tensor;
    bool transposed = false;
  };

  ssbuf::L1Record awaitL1Record();
  void copy(Role role, const Input& input, Shape shape, Address destination);
  void copyScales(Role role, const Input& input, Shape shape, Address destination);

  ClientEndpoint& endpoint_;
  InstanceId instance_;
  Signature signature_;
  std::array<std::optional<Input>, kRoleCount> inputs_;
};

}  // namespace kfcheck
