#pragma once

#include <functional>

#include "harness/scenario/interpreter.h"
#include "model/queue/scm_messages.h"

namespace kfcheck {

/// The tensors that a call names, in the order of its arguments.
using CallTensors = std::array<Tensor, 2>;

/// The side of the protocol that a vector core's program calls: kfcheck's own, or a release's.
class Client {
 public:
  virtual ~Client() = default;

  /// Registers the objects, runs the kernel's calls, and quits.
  virtual void runKernel(const std::function<void()>& calls) = 0;

  /// A method of a matmul object. Returns what Iterate returned.
  virtual bool callObject(const Call& call, const CallTensors& tensors) = 0;
  virtual void copyToTscm(const Tensor& destination, const Tensor& source, const BlockCopy& copy) = 0;
  virtual void copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) = 0;
  /// Gives the message a head word, and posts it past the objects.
  virtual void postRaw(Message message, FunctionCode function, InstanceId instance) = 0;
};

}  // namespace kfcheck
