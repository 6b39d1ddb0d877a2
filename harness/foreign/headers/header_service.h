#pragma once

#include "harness/foreign/activation.h"
#include "harness/foreign/headers/shim/tables.h"

namespace kfcheck {

/// MatmulService as compiled for one signature.
struct CompiledService {
  table::Service table{};
  Range image;
};

/// The user's service, in the place of the model's.
class HeaderService : public Service {
 public:
  HeaderService(const CompiledService& compiled, Engine& engine, HeaderCase& shared);

  bool isShared() override;
  void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) override;
  InstanceId instance() override;
  Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) override;
  QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) override;

 private:
  void* self() { return object_.bytes.data(); }

  const table::Service& table_;
  ServiceObject object_;
  Activation::Context context_;
};

}  // namespace kfcheck
