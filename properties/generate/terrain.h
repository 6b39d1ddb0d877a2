#pragma once

#include "harness/sim/target.h"
#include "properties/generate/choices.h"

namespace kfcheck {

/// The builds that cases are generated for, with the boundaries that the target has in each.
class Terrain {
 public:
  /// Compiles the builds and the palette. Settings from the command line hold for every case.
  /// Throws InputError and BrokenTarget.
  Terrain(Target& target, const Defines& defines, ClientKind client, std::optional<Chip> onlyChip = std::nullopt);

  /// Compiles the same for another target, as far as it can be compiled.
  void prepare(Target& target) const;

  /// A scenario with a machine, a seed and a schedule, and nothing to run yet.
  [[nodiscard]] Scenario emptyScenario(Choices& choices, const Signature& firstObject) const;
  [[nodiscard]] const TransportLimits& limits(const Scenario& scenario) const {
    return limits_.at(Build::of(scenario));
  }
  /// Whether an object can be run at all with the settings given.
  [[nodiscard]] bool admits(const Signature& signature) const {
    return !signature.sharesInput() || ratios_.back() == kMaxVectorCores;
  }

 private:
  [[nodiscard]] Scenario machine(Chip chip, uint32_t ratio, bool smallRing) const;
  [[nodiscard]] std::vector<Target::Need> needs(bool smallRing) const;

  Defines defines_;
  ClientKind client_;
  std::optional<Chip> onlyChip_;
  std::vector<uint32_t> ratios_;
  /// A ring of 8 slots wraps and fills within a few calls.
  bool hasSmallRing_;
  std::map<Build, TransportLimits> limits_;
};

}  // namespace kfcheck
