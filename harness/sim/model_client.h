#pragma once

#include "harness/checks/watched.h"
#include "harness/sim/client.h"
#include "model/client/matmul_client.h"

namespace kfcheck {

/// Hands a scenario's calls to the model's client.
class ModelClient : public Client {
 public:
  ModelClient(const Watched& watched, Transport& transport, CoreId id, uint64_t dataSeed);

  void runKernel(const std::function<void()>& calls) override;
  bool callObject(const Call& call, const CallTensors& tensors) override;
  void copyToTscm(const Tensor& destination, const Tensor& source, const BlockCopy& copy) override;
  void copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) override;
  void postRaw(Message message, FunctionCode function, InstanceId instance) override;

 private:
  void callForEffect(const Call& call, const CallTensors& tensors);
  void postPayload(MatmulClient& client, const Call& call, Payload payload);

  const Scenario& scenario_;
  ClientEndpoint endpoint_;
  std::vector<MatmulClient> clients_;
  uint64_t garbage_;
};

}  // namespace kfcheck
