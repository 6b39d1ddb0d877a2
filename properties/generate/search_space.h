#pragma once

#include <set>

#include <map>
#include "harness/sim/target.h"
#include "properties/generate/choices.h"

namespace kfcheck {

/// The builds that cases are generated for, with the boundaries that the target has in each.
///
/// On a target that compiles slowly, each chip has the whole palette in one build, and only the basic objects in the
/// others.
class SearchSpace {
 public:
  enum class Breadth : uint8_t {
    Whole,
    /// The sample of the palette, in few builds and with no variant but the SSBuffer. It compiles in a fraction of the
    /// time.
    Sample,
  };

  /// Compiles the builds and the palette. Settings from the command line hold for every case.
  /// Throws InputError and BrokenTarget.
  SearchSpace(Target& target, const Defines& defines, ClientKind client, std::optional<Chip> onlyChip = std::nullopt,
              std::optional<TransportKind> onlyTransport = std::nullopt, Breadth breadth = Breadth::Whole);

  /// A build that is more than the plain GM transport, or has objects that are, with all that it is compiled for.
  struct Variant {
    Scenario machine;
    std::vector<Signature> signatures;
    /// Whether its build for two vector cores can be launched with one.
    bool runsWithOneCore = false;
  };
  /// Those that the target has. The SSBuffer comes first.
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  /// The oldest comes first.
  [[nodiscard]] std::span<const Chip> chips() const { return chips_; }
  /// False if the search is narrowed to the SSBuffer, which then is all that there is.
  [[nodiscard]] bool hasGm() const { return hasGm_; }
  /// Gives a machine its block, its seed and its schedule.
  [[nodiscard]] Scenario place(Choices& choices, Scenario scenario) const;

  /// Compiles the same for another target, as far as it can be compiled.
  void prepare(Target& target) const;

  /// A scenario with a machine, a seed and a schedule, and nothing to run yet.
  [[nodiscard]] Scenario emptyScenario(Choices& choices, const Signature& firstObject) const;
  [[nodiscard]] const TransportLimits& limits(const Scenario& scenario) const {
    return limits_.at(Build::of(scenario));
  }
  [[nodiscard]] const WireFormat& wire(const Scenario& scenario) const { return wires_.at(Build::of(scenario)); }
  /// The function ids that the target declares, and that no call of a scenario posts.
  [[nodiscard]] std::span<const FunctionCode> unknownFunctions() const { return unknownFunctions_; }
  /// Whether an object can be run at all with the settings given.
  [[nodiscard]] bool admits(const Signature& signature) const;
  /// An object of the palette if it is admitted, and otherwise one that is.
  [[nodiscard]] const Signature& admitted(const Signature& signature) const;
  /// Whether it has been compiled for a scenario's machine.
  [[nodiscard]] bool hasCompiled(const Scenario& scenario, const Signature& signature) const;
  /// Whether the client has SetTensorAWithCopy and SetTensorBWithCopy.
  [[nodiscard]] bool copiesInputs() const { return copiesInputs_; }
  /// The calls that no generated case can make.
  [[nodiscard]] std::vector<Op> impossibleCalls() const;
  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] bool hasClientOfRelease() const { return hasClientOfRelease_; }
  [[nodiscard]] EngineKind engine() const { return engine_; }

 private:
  [[nodiscard]] Scenario machine(Chip chip, uint32_t ratio, bool smallRing) const;
  [[nodiscard]] bool hasWholePalette(uint32_t ratio, bool smallRing) const;
  [[nodiscard]] std::vector<Target::Need> needs(bool withSmallRing) const;

  void findVariants(const Target& target, std::optional<TransportKind> onlyTransport);
  void addVariant(const Target& target, Scenario scenario, std::span<const Signature> wanted);

  Defines defines_;
  ClientKind client_;
  std::vector<Chip> chips_;
  Breadth breadth_;
  bool isSlow_;
  bool hasClientOfRelease_;
  EngineKind engine_;
  std::vector<uint32_t> ratios_;
  /// A ring of 8 slots wraps and fills within a few calls.
  bool hasSmallRing_;
  /// Objects of the palette that the target cannot have.
  std::set<Signature> refused_;
  bool copiesInputs_ = true;
  bool hasGm_;
  Dialect dialect_;
  std::vector<Variant> variants_;
  std::map<Build, TransportLimits> limits_;
  std::map<Build, WireFormat> wires_;
  std::vector<FunctionCode> unknownFunctions_;
};

}  // namespace kfcheck
