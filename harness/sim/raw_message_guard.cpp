#include "harness/sim/raw_message_guard.h"

#include <fmt/format.h>

#include <algorithm>

namespace kfcheck {

RawMessageGuard::RawMessageGuard(const Watched& watched, const RunSettings& settings)
    : watched_(watched), canComplain_(settings.assertions) {
  watched.cube.signals.accessing.connect<&RawMessageGuard::onAccessing>(this);
  watched.cube.signals.ranAway.connect<&RawMessageGuard::onRanAway>(this);
  watched.cube.signals.misused.connect<&RawMessageGuard::onMisused>(this);
}

bool RawMessageGuard::serve(Engine& engine, Address slot, FunctionCode function, const std::function<void()>& process) {
  if (function == codeOf(watched_.wire, Function::Init)) {
    const Address tiling{SlotReader(watched_.cube.core, watched_.wire, slot).get(Field::AddressTiling)};
    if (!watched_.machine.map().isGlobal({tiling, sizeof(Tiling)})) {
      return false;
    }
  }
  misuses_ = 0;
  const int64_t allowance = watched_.cube.allowance;
  const size_t complaints = watched_.findings.complaints();
  try {
    process();
  } catch (const WildMessage&) {
    engine.end();
    watched_.cube.allowance = allowance;
    return false;
  }
  if (canComplain_ && !functionWithCode(watched_.wire, function) && watched_.findings.complaints() == complaints) {
    watched_.findings.add(CoreId::Aic,
                          {Check::QueueUnknownAccepted, "function",
                           fmt::format("The service takes function id {:#x}, which has no meaning, without complaint.",
                                       ordinal(function))});
  }
  return true;
}

void RawMessageGuard::onAccessing(const Engine& /*engine*/, Role /*role*/, TensorView view, Range range) {
  const AddressMap& map = watched_.machine.map();
  const auto isStaged = [&](const CoreRegions& ofCore) { return ofCore.staging.contains(range); };
  const bool usable =
      view.space == TensorView::Space::L1
          ? map.l1.contains(range)
          : map.tensors.contains(range) || std::any_of(watched_.regions.begin(), watched_.regions.end(), isStaged);
  if (!usable) {
    throw WildMessage{};
  }
}

void RawMessageGuard::onRanAway(const Engine& /*engine*/) { throw WildMessage{}; }

// A message may ask for billions of batches. Those that the engine turns down cost nothing of its allowance.
void RawMessageGuard::onMisused(const Engine& /*engine*/, Misuse /*misuse*/) {
  constexpr int kMostMisuses = 64;
  if (++misuses_ == kMostMisuses) {
    throw WildMessage{};
  }
}

}  // namespace kfcheck
