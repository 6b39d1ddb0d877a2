#pragma once

#include "harness/sim/runner.h"

namespace kfcheck {

/// Tells the fuzzing engine of protocol states, which the coverage of a target's code cannot tell apart.
class StateFeedback : public Spectator {
 public:
  /// The engine clears and reads them round each input.
  static std::span<uint8_t> counters();

  void begin(const Watched& watched, Checkers& checkers) override;
  void end(const Watched& watched, Checkers& checkers) override;
  void endCubeProgram(const CubeOutcome& outcome) override;

 private:
  static void mark(uint64_t kind, uint64_t first, uint64_t second = 0);
  void onPosted(const Visit& visit, const Post& post);
  void onServed(CoreId core);
  void onRolledBack(const Visit& visit);
  void onReserved(CoreId core, const StagedBlock& block);
  void onRefused(CoreId core, Refusal refusal);
  void onMisused(const Engine& engine, Misuse misuse);
  [[nodiscard]] uint64_t functionInHand() const;

  const Watched* watched_ = nullptr;
  const Ledger* ledger_ = nullptr;
  CoreId lastServed_ = CoreId::Aiv0;
};

}  // namespace kfcheck
