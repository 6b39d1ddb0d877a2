#pragma once

#include <functional>
#include "harness/foreign/release/call_arguments.h"
#include "harness/foreign/release/compiled_build.h"
#include "harness/sim/client.h"

namespace kfcheck {

/// Hands a scenario's calls to a release's own client, inside the scope of its registration.
class ReleaseClient : public Client {
 public:
  ReleaseClient(const Watched& watched, const CompiledBuild& build, Transport& transport,
                const Activation::Context& context, uint64_t dataSeed);

  void runKernel(const std::function<void()>& calls) override;
  bool callObject(const Call& call, const CallTensors& tensors) override;
  void copyToTscm(const Tensor& destination, const Tensor& source, const BlockCopy& copy) override;
  void copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) override;
  void postRaw(Message message, FunctionCode function, InstanceId instance) override;

 private:
  struct VectorObject {
    const table::Object* table = nullptr;
    Variable* variable = nullptr;
    Range localWorkspace;
  };

  [[nodiscard]] Activation::Context contextOf(const VectorObject& object) const;

  void postPayload(const Call& call);

  const Watched& watched_;
  const table::Kernel& kernel_;
  Transport& transport_;
  Activation::Context context_;
  ForeignCore& own_;
  CallArguments arguments_;
  uint64_t garbage_;
  std::vector<VectorObject> objects_;
};

}  // namespace kfcheck
