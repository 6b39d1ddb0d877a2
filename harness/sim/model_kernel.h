#pragma once

#include "harness/sim/kernel.h"
#include "harness/sim/raw_message_guard.h"
#include "model/service/dispatcher.h"

namespace kfcheck {

/// The model's client and dispatcher, over any queue and any service.
class ModelKernel : public Kernel, private ServiceFactory {
 public:
  ModelKernel(const Watched& watched, const RunSettings& settings, Transport& transport, ServiceFactory& services);

  void runCube() override;
  std::unique_ptr<Client> makeClient(CoreId core) override;
  [[nodiscard]] const Dispatcher* modelDispatcher() const override { return &dispatcher_; }

 private:
  std::unique_ptr<Service> create(Engine& engine) override;

  const Watched& watched_;
  uint64_t dataSeed_;
  Transport& transport_;
  ServiceFactory& services_;
  /// Only if the scenario posts raw messages.
  std::optional<RawMessageGuard> guard_;
  Dispatcher dispatcher_;
};

}  // namespace kfcheck
