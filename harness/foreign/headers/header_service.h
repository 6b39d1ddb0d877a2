#pragma once

#include "harness/foreign/device/tables.h"
#include "harness/foreign/runtime/activation.h"

namespace kfcheck {

/// The user's service, in the place of the model's.
class HeaderService : public Service {
 public:
  HeaderService(const table::Service& table, Engine& engine, ForeignCase& shared);

  bool isShared() override;
  void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) override;
  InstanceId instance() override;
  Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) override;
  QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) override;

 private:
  [[nodiscard]] void* self() const { return context_.object->bytes(); }

  const table::Service& table_;
  Activation::Context context_;
};

}  // namespace kfcheck
