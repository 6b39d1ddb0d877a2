#pragma once

#include "harness/checks/invariants/staging_check.h"
#include "model/service/dispatcher.h"

namespace kfcheck {

enum class CorePhase : uint8_t { NotLaunched, Unregistered, Registering, Running, Quitting, Finished };

/// Every core finishes. If one does not, this says who waits for what.
class LivenessCheck {
 public:
  LivenessCheck(const Watched& watched, const Ledger& ledger, const StagingCheck& staging,
                const Dispatcher::State& dispatcher);

  void enter(CoreId core, CorePhase phase) { phases_[ordinal(core)] = phase; }
  [[nodiscard]] CorePhase phaseOf(CoreId core) const { return phases_[ordinal(core)]; }

  /// No core can go on.
  void reportStandstill() const;
  /// The cores go on, far beyond the work that the scenario has.
  void reportEndlessRun() const;
  void reportEndlessLoop(CoreId core, int line) const;
  /// What a core is doing or waiting for.
  [[nodiscard]] std::string stateOf(CoreId core) const;

 private:
  struct Wait {
    std::string subject;
    /// Follows "waits".
    std::string text;
    std::optional<Quirk> quirk;
  };

  void onRanAway(const Engine& engine);
  [[nodiscard]] Wait waitOf(CoreId core) const;
  [[nodiscard]] std::string stateOfCube() const;
  [[nodiscard]] CoreId mostTelling() const;

  const Watched& watched_;
  const Ledger& ledger_;
  const StagingCheck& staging_;
  const Dispatcher::State& dispatcher_;
  std::array<CorePhase, kCoreCount> phases_{};
};

}  // namespace kfcheck
