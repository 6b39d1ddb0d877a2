#pragma once

#include <map>
#include "harness/foreign/headers/cube_adapter.h"
#include "harness/foreign/headers/module_source.h"
#include "harness/foreign/loaded_code.h"
#include "harness/foreign/runtime/foreign_transport.h"

namespace kfcheck {

/// The user's loose headers, compiled unmodified against the shim. The model stands in for one that is absent.
class HeaderTarget : public SourceTarget {
 public:
  using Services = std::map<Signature, table::Service>;

  explicit HeaderTarget(HeaderFiles files);

  [[nodiscard]] Dialect dialect(const Scenario& /*scenario*/) const override {
    return {.bothShared = files_.service ? BothShared::InTurns : BothShared::OnePosts};
  }
  using SourceTarget::objectionTo;
  [[nodiscard]] std::optional<std::string> objectionTo(const Need& need) const override;
  void prepare(std::span<const Need> given) override;
  std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override;
  SourceLocation locate(CodeSite site) override { return code_.locate(site); }
  SourceTarget* sources() override { return this; }
  CubeHeaders* cubeHeaders() override { return files_.cubeStructs || files_.cubeBuffers ? &cube_ : nullptr; }

  [[nodiscard]] const HeaderFiles& files() const override { return files_; }
  [[nodiscard]] std::vector<SourceFile> testedFiles() const override;
  [[nodiscard]] std::vector<SourceFile> protocolFiles() const override;
  [[nodiscard]] std::vector<std::string> stoodInFiles() const override {
    return {loose_.stoodIn().begin(), loose_.stoodIn().end()};
  }
  LineCoverage coverage() override { return code_.coverage(); }
  LineCoverage coverageOf(const std::function<void()>& work) override { return code_.coverageOf(work); }
  [[nodiscard]] std::vector<Finding> faultyDeclarations() const override;

 private:
  [[nodiscard]] Build serviceBuild(const Build& build) const;
  [[nodiscard]] std::vector<InstanceBatch> missingServices(std::span<const Need> needs) const;
  void loadServices(const InstanceBatch& batch, const CompileCache::Result& compiled);
  void loadQueue(const Build& build, const CompileCache::Result& compiled);

  HeaderFiles files_;
  CubeAdapter cube_{files_.cubeStructs, files_.cubeBuffers};
  LooseHeaders loose_;
  LoadedCode code_{loose_.cache().view()};
  /// Whether the service's text names anything that differs between builds.
  bool serviceDependsOnBuild_;
  std::map<Build, CompiledQueue> queues_;
  std::map<Build, Services> services_;
  std::optional<Finding> broken_;
};

}  // namespace kfcheck
