// The queue and the service under test: the model's, or a user's headers.
#pragma once

#include "harness/checks/findings.h"
#include "harness/cube/cube_headers.h"
#include "harness/scenario/scenario.h"
#include "harness/sim/kernel.h"
#include "harness/support/input_error.h"
#include "model/service/service.h"

namespace kfcheck {

/// Whose engine computes for a release's services.
enum class EngineKind : uint8_t { Own, Release };

/// What is fixed when a kernel is compiled.
struct Build {
  Chip chip = Chip::Ascend3510;
  uint32_t mixNum = 2;
  uint32_t ringSlots = kDefaultRingSlots;
  TransportKind transport = TransportKind::Gm;
  bool superKernel = false;
  /// All settings but those above.
  Defines defines;

  static Build of(const Scenario& scenario);
  bool operator==(const Build&) const = default;
  bool operator<(const Build& other) const {
    return std::tie(chip, mixNum, ringSlots, transport, superKernel, defines) <
           std::tie(other.chip, other.mixNum, other.ringSlots, other.transport, other.superKernel, other.defines);
  }
};

/// Settings from the command line go before those of the scenario.
void applyDefines(Scenario& scenario, const Defines& defines);

/// The target compiles, but no case can run on it.
struct BrokenTarget : std::exception {
  explicit BrokenTarget(Finding why) : finding(std::move(why)) {}
  [[nodiscard]] const char* what() const noexcept override { return finding.message.c_str(); }

  Finding finding;
};

/// A target's parts for one case.
class TargetSession {
 public:
  virtual ~TargetSession() = default;
  /// The functions of the queue, for those who call them one by one.
  virtual Transport& transport() = 0;
  virtual std::unique_ptr<Kernel> makeKernel(const Watched& watched, const RunSettings& settings) = 0;
};

/// A queue and a service, between which the model's client and dispatcher work.
class PartsSession : public TargetSession {
 public:
  virtual ServiceFactory& services() = 0;
  std::unique_ptr<Kernel> makeKernel(const Watched& watched, const RunSettings& settings) override;
};

class SourceTarget;

class Target {
 public:
  /// A build, and the types of the objects that are to run on it.
  struct Need {
    Build build;
    std::vector<Signature> signatures;

    static Need of(const Scenario& scenario);
    static std::vector<Need> ofAll(std::span<const Scenario> scenarios);
  };

  virtual ~Target() = default;

  /// Oldest first.
  [[nodiscard]] virtual std::vector<Chip> chips() const { return {Chip::Ascend2201, Chip::Ascend3510}; }
  [[nodiscard]] virtual EngineKind engine() const { return EngineKind::Own; }
  /// The kind of client that its kernels have, if a scenario cannot choose.
  [[nodiscard]] virtual std::optional<ClientKind> fixedClient() const { return std::nullopt; }
  [[nodiscard]] virtual Dialect dialect(const Scenario& scenario) const = 0;
  /// Moves a scenario that names no chip to one that the target has, and gives it the target's client.
  void adopt(Scenario& scenario) const;
  /// Whether each build of each signature takes so long to compile that a search should make do with fewer.
  [[nodiscard]] virtual bool compilesSlowly() const { return false; }
  /// Why no kernel on this target could be written like the scenario, if none could. For a prepared scenario.
  [[nodiscard]] virtual std::optional<InputError> objectionTo(const Scenario& /*scenario*/,
                                                              const Plan& /*plan*/) const {
    return std::nullopt;
  }
  /// The same for what can be told before compiling. prepare() passes over such needs.
  [[nodiscard]] virtual std::optional<std::string> objectionTo(const Need& /*need*/) const { return std::nullopt; }

  /// Whether its client has such a call, for any of the objects that have been prepared.
  [[nodiscard]] virtual bool offers(Op /*op*/) const { return true; }
  /// Compiles whatever is missing, side by side. Throws InputError, BrokenTarget and NotModelled.
  virtual void prepare(std::span<const Need> needs) = 0;
  /// For a build that has been prepared. Faults of the target's own code go to `findings`.
  virtual std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) = 0;
  virtual SourceLocation locate(CodeSite site) = 0;
  /// Null for the model.
  virtual SourceTarget* sources() { return nullptr; }

  /// Null if cube programs run on the model alone.
  virtual CubeHeaders* cubeHeaders() { return nullptr; }

  /// These prepare the build.
  TransportLimits limits(const Build& build);
  WireFormat wire(const Build& build);

 private:
  void prepareAlone(const Build& build);
};

class ModelTarget : public Target {
 public:
  [[nodiscard]] Dialect dialect(const Scenario& scenario) const override;
  void prepare(std::span<const Need> /*needs*/) override {}
  std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override;
  SourceLocation locate(CodeSite /*site*/) override { return {}; }
};

}  // namespace kfcheck
