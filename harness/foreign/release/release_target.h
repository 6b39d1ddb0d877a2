#pragma once

#include <map>
#include "harness/foreign/headers/cube_adapter.h"
#include "harness/foreign/loaded_code.h"
#include "harness/foreign/release/compiled_build.h"

namespace kfcheck {

/// A release's whole KFC layer, unmodified: queue, endpoints, registration, dispatcher, client and services.
class ReleaseTarget : public SourceTarget {
 public:
  /// `files` has a release. Throws NotModelled.
  ReleaseTarget(HeaderFiles files, ReleaseHardware hardware);

  [[nodiscard]] EngineKind engine() const override { return withEngine_ ? EngineKind::Release : EngineKind::Own; }
  [[nodiscard]] std::vector<Chip> chips() const override { return release_.chips(); }
  [[nodiscard]] std::optional<ClientKind> fixedClient() const override { return ClientKind::Shipped; }
  [[nodiscard]] Dialect dialect(const Scenario& /*scenario*/) const override {
    return {.countsCoresInQuit = variants_.countsCoresInQuit};
  }
  [[nodiscard]] bool compilesSlowly() const override { return true; }
  [[nodiscard]] std::optional<std::string> objectionTo(const Need& need) const override;
  [[nodiscard]] std::optional<InputError> objectionTo(const Scenario& scenario, const Plan& plan) const override;
  [[nodiscard]] bool offers(Op op) const override;
  void prepare(std::span<const Need> needs) override;
  std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override;
  SourceLocation locate(CodeSite site) override { return code_.locate(site); }
  SourceTarget* sources() override { return this; }
  CubeHeaders* cubeHeaders() override { return files_.cubeStructs ? &cube_ : nullptr; }

  [[nodiscard]] const HeaderFiles& files() const override { return files_; }
  [[nodiscard]] std::vector<SourceFile> testedFiles() const override;
  [[nodiscard]] std::vector<SourceFile> protocolFiles() const override;
  [[nodiscard]] std::vector<std::string> stoodInFiles() const override { return serviceSources().stoodIn(); }
  LineCoverage coverage() override { return code_.coverage(); }
  LineCoverage coverageOf(const std::function<void()>& work) override { return code_.coverageOf(work); }
  [[nodiscard]] std::vector<Finding> faultyDeclarations() const override;

 private:
  [[nodiscard]] const ReleaseSources& serviceSources() const { return withEngine_ ? *withEngine_ : sources_; }
  /// Both sides of each batch, and then of each build. Throws if one does not compile.
  std::vector<CompileCache::Result> compile(std::vector<InstanceBatch>& batches, const std::set<Build>& builds);
  /// The cube side of each batch. A batch loses the types that the engine refuses, but never its last.
  std::vector<CompileCache::Result> compileEngines(std::vector<InstanceBatch>& batches);
  void loadKernels(const Build& build, std::span<const CompileCache::Result> sides);
  void loadObjects(const InstanceBatch& batch, std::span<const CompileCache::Result> sides);
  [[nodiscard]] std::string queuePath(const Build& build) const {
    return release_.root() /
           (build.transport == TransportKind::Ssbuf ? release_.ssbufQueue() : release_.queues().at(build.chip));
  }

  HeaderFiles files_;
  const Release& release_;
  Release::Variants variants_ = release_.variants();
  /// A release may be older than a struct. One that has lost it gets no pass, by Release::lossesSince().
  CubeAdapter cube_{files_.cubeStructs, std::nullopt, Severity::Warning};
  ReleaseHardware hardware_;
  ReleaseSources sources_{release_, ReleaseHardware{hardware_.vectorUnit}};
  /// Null if kfcheck's engine computes.
  std::unique_ptr<const ReleaseSources> withEngine_;
  LoadedCode code_{serviceSources().cache().view()};
  std::map<Build, CompiledBuild> builds_;
  /// With the compiler's reason.
  std::map<std::pair<Build, Signature>, std::string> refusedTypes_;
  std::optional<Finding> broken_;
};

}  // namespace kfcheck
