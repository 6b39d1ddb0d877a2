#pragma once

#include "harness/checks/invariants/staging_check.h"

namespace kfcheck {

enum class CorePhase : uint8_t { NotLaunched, Unregistered, Registering, Running, Quitting, Finished };

/// The monitor's view. Only a kernel with an ibShare object has turns to be out of.
DispatcherView dispatcherView(const Watched& watched);

/// Every core finishes. If one does not, this says who waits for what.
class LivenessCheck {
 public:
  LivenessCheck(const Watched& watched, const Ledger& ledger, const StagingCheck& staging);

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
  /// How much a blocked vector core says of a hang, least first.
  enum class Clue : uint8_t { NotBlocked, AwaitsSibling, HasUnservedMessages, AwaitsIdleCube, HoldsTheLock };

  struct Wait {
    std::string subject;
    /// Follows "waits".
    std::string text;
    std::optional<Quirk> quirk;
  };

  void onRanAway(const Engine& engine);
  [[nodiscard]] Wait waitOf(CoreId core) const;
  [[nodiscard]] std::string stateOfCube() const;
  [[nodiscard]] Clue clueOf(CoreId core) const;
  [[nodiscard]] CoreId mostTelling() const;

  const Watched& watched_;
  const Ledger& ledger_;
  const StagingCheck& staging_;
  std::array<CorePhase, kCoreCount> phases_{};
};

}  // namespace kfcheck
