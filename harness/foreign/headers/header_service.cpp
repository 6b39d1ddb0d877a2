#include "harness/foreign/headers/header_service.h"

namespace kfcheck {
namespace {

// As a pointer it leads nowhere, and as a flag it is set.
constexpr std::byte kUnsetMember{0xA5};

}  // namespace

HeaderService::HeaderService(const CompiledService& compiled, Engine& engine, HeaderCase& shared)
    : table_(compiled.table),
      object_{std::vector(table_.objectBytes, kUnsetMember), std::vector(table_.objectBytes, false)},
      context_{shared,  engine.cube().core, compiled.image, {engine.cube().core.machine().launch().block}, &engine,
               &object_} {
  Activation(context_).run([&] { table_.construct(self()); });
}

bool HeaderService::isShared() {
  return Activation(context_).run([&] { return table_.isShared(self()); });
}

void HeaderService::setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) {
  object_.tiling = tiling;
  context_.shared.endpoints[ordinal(endpoint.client())] = &endpoint;
  const uint64_t workspace = endpoint.core().machine().map().workspace.begin.value;
  Activation(context_).run([&] {
    table_.setUp(self(), tiling ? &*object_.tiling : nullptr, static_cast<uint8_t>(endpoint.client()),
                 static_cast<int32_t>(instance), workspace);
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
        {"queue.out-of-order", "served twice", "The service has a message both served and rolled back."});
  }
  if (!freeMessage) {
    return Turn::RollBack;
  }
  return skipped ? Turn::Drop : Turn::Serve;
}

QueueLock HeaderService::process(Address slot, FunctionCode function, ServerEndpoint& sender) {
  context_.shared.endpoints[ordinal(sender.client())] = &sender;
  // A setting that an earlier message made says nothing of where this one goes wrong.
  context_.core.setSite(CodeSite::None);
  for (size_t setting = 0; setting < context_.engine->settings().madeAt.size(); ++setting) {
    context_.engine->noteSite(static_cast<Setting>(setting));
  }
  const bool moveOn = Activation(context_).run([&] {
    return table_.process(self(), slot.value, static_cast<uint32_t>(function), static_cast<uint8_t>(sender.client()));
  });
  return moveOn ? QueueLock::Released : QueueLock::Held;
}

}  // namespace kfcheck
