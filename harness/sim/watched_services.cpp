#include "harness/sim/watched_services.h"

#include <fmt/core.h>

#include <algorithm>

namespace kfcheck {

class WatchedServices::Guarded : public Service {
 public:
  Guarded(WatchedServices& owner, Engine& engine)
      : owner_(owner), engine_(engine), inner_(owner.target_.create(engine)) {}

  bool isShared() override { return inner_->isShared(); }
  void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) override {
    inner_->setUp(tiling, endpoint, instance);
  }
  InstanceId instance() override { return inner_->instance(); }
  Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) override {
    return inner_->takeTurn(function, record, sender);
  }

  QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) override {
    const Watched& watched = owner_.watched_;
    const bool wildTiling =
        function == codeOf(watched.wire, Function::Init) &&
        !watched.machine.map().isGlobal(
            {{SlotReader(sender.core(), watched.wire, slot).get(Field::AddressTiling)}, sizeof(Tiling)});
    owner_.misuses_ = 0;
    const int64_t allowance = watched.cube.allowance;
    const size_t complaints = watched.findings.complaints();
    try {
      if (!wildTiling) {
        const QueueLock lock = inner_->process(slot, function, sender);
        if (!functionWithCode(watched.wire, function) && watched.findings.complaints() == complaints) {
          watched.findings.add(
              CoreId::Aic, {"queue.unknown-accepted", "function",
                            fmt::format("The service takes function id {:#x}, which has no meaning, without complaint.",
                                        ordinal(function))});
        }
        return lock;
      }
    } catch (const WildMessage&) {
      engine_.end();
      watched.cube.allowance = allowance;
    }
    sender.refuse(Refusal::BadAddress);
    return QueueLock::Released;
  }

 private:
  WatchedServices& owner_;
  Engine& engine_;
  std::unique_ptr<Service> inner_;
};

WatchedServices::WatchedServices(const Watched& watched, ServiceFactory& target)
    : watched_(watched), target_(target), raw_(watched.scenario.postsRawMessages()) {
  if (raw_) {
    watched.cube.signals.accessing.connect<&WatchedServices::onAccessing>(this);
    watched.cube.signals.ranAway.connect<&WatchedServices::onRanAway>(this);
    watched.cube.signals.misused.connect<&WatchedServices::onMisused>(this);
  }
}

std::unique_ptr<Service> WatchedServices::create(Engine& engine) {
  checkers_->watch(engine);
  return raw_ ? std::make_unique<Guarded>(*this, engine) : target_.create(engine);
}

void WatchedServices::onAccessing(const Engine& /*engine*/, Role /*role*/, TensorView view, Range range) {
  const AddressMap& map = watched_.machine.map();
  const auto isStaged = [&](const SeatRegions& seat) { return seat.staging.contains(range); };
  const bool usable =
      view.space == TensorView::Space::L1
          ? map.l1.contains(range)
          : map.tensors.contains(range) || std::any_of(watched_.regions.begin(), watched_.regions.end(), isStaged);
  if (!usable) {
    throw WildMessage{};
  }
}

void WatchedServices::onRanAway(const Engine& /*engine*/) { throw WildMessage{}; }

// A message may ask for billions of batches. Those that the engine turns down cost nothing of its allowance.
void WatchedServices::onMisused(const Engine& /*engine*/, Misuse /*misuse*/) {
  constexpr int kMostMisuses = 64;
  if (++misuses_ == kMostMisuses) {
    throw WildMessage{};
  }
}

}  // namespace kfcheck
