#include "harness/foreign/headers/header_service.h"

namespace kfcheck {

HeaderService::HeaderService(const table::Service& table, Engine& engine, ForeignCase& shared)
    : table_(table), context_(Activation::Context::on(shared, engine.cube().core)) {
  context_.engine = &engine;
  context_.object = &shared.on(CoreId::Aic).memory.allocate(Variable::Kind::Service, table.objectBytes);
  Activation(context_).run([&] { table_.construct(self()); });
}

bool HeaderService::isShared() {
  return Activation(context_).run([&] { return table_.isShared(self()); });
}

void HeaderService::setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) {
  Tiling* lent = tiling ? context_.shared.on(CoreId::Aic).memory.lend(*tiling) : nullptr;
  context_.shared.endpoints[ordinal(endpoint.client())] = &endpoint;
  const uint64_t workspace = endpoint.core().machine().map().workspace.begin.value;
  Activation(context_).run([&] {
    table_.setUp(self(), lent, static_cast<uint8_t>(endpoint.client()), static_cast<int32_t>(instance), workspace);
  });
}

InstanceId HeaderService::instance() {
  return static_cast<InstanceId>(Activation(context_).run([&] { return table_.instance(self()); }));
}

Turn HeaderService::takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) {
  bool freeMessage = true;
  const bool skipped = Activation(context_).run([&] {
    return table_.skips(self(), static_cast<uint32_t>(function), freeMessage, record.lastServed,
                        static_cast<int32_t>(sender));
  });
  if (!freeMessage && !skipped) {
    Activation(context_).halt(
        {Check::QueueOutOfOrder, "served twice", "The service has a message both served and rolled back."});
  }
  if (!freeMessage) {
    return Turn::RollBack;
  }
  return skipped ? Turn::Drop : Turn::Serve;
}

QueueLock HeaderService::process(Address slot, FunctionCode function, ServerEndpoint& sender) {
  context_.shared.endpoints[ordinal(sender.client())] = &sender;
  forgetSettingSites(*context_.engine);
  const bool moveOn = Activation(context_).run([&] {
    return table_.process(self(), slot.value, static_cast<uint32_t>(function), static_cast<uint8_t>(sender.client()));
  });
  return moveOn ? QueueLock::Released : QueueLock::Held;
}

}  // namespace kfcheck
