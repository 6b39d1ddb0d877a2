// A scenario's calls, as the adapters take them.
#pragma once

#include "harness/checks/watched.h"
#include "harness/foreign/device/tables.h"
#include "harness/foreign/runtime/private_memory.h"
#include "harness/sim/client.h"

namespace kfcheck {

/// The client's method behind a scenario's call, if it has one.
std::optional<table::ClientCall::Method> clientMethodOf(Op op);

/// Those of one core.
class CallArguments {
 public:
  CallArguments(const Watched& watched, PrivateMemory& memory)
      : watched_(watched), memory_(memory), lastInit_(watched.scenario.objects.size()) {}

  [[nodiscard]] table::TensorArgument argumentFor(const Tensor& tensor) const;
  table::ClientCall argumentsOf(const Call& call, const CallTensors& tensors);

 private:
  const Watched& watched_;
  PrivateMemory& memory_;
  /// By object, which keeps a pointer to the tiling that Init is given.
  std::vector<Tiling*> lastInit_;
};

}  // namespace kfcheck
