#pragma once

#include <list>

#include "harness/foreign/compile_cache.h"
#include "harness/foreign/headers/cube_adapter.h"
#include "harness/foreign/headers/header_service.h"
#include "harness/foreign/headers/header_transport.h"
#include "harness/foreign/source_target.h"

namespace kfcheck {

/// The user's headers, compiled unmodified against the shim. The model stands in for one that is absent.
class HeaderTarget : public SourceTarget {
 public:
  using Services = std::map<Signature, CompiledService>;

  explicit HeaderTarget(HeaderFiles files);

  void prepare(std::span<const Need> needs) override;
  std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override;
  SourceLocation locate(CodeSite site) override;
  SourceTarget* sources() override { return this; }
  CubeHeaders* cubeHeaders() override { return files_.cubeStructs || files_.cubeBuffers ? &cube_ : nullptr; }

  [[nodiscard]] const HeaderFiles& files() const override { return files_; }
  [[nodiscard]] std::vector<SourceFile> testedFiles() const override;
  [[nodiscard]] std::vector<SourceFile> protocolFiles() const override { return testedFiles(); }
  [[nodiscard]] std::vector<std::string> stoodInFiles() const override { return {}; }
  LineCoverage coverage() override;
  [[nodiscard]] std::vector<Finding> faultyDeclarations() const override;

 private:
  struct ServiceBatch {
    Build build;
    std::vector<Signature> signatures;
  };

  [[nodiscard]] Build serviceBuild(const Build& build) const;
  [[nodiscard]] std::vector<ServiceBatch> missingServices(std::span<const Need> needs) const;
  [[nodiscard]] bool isPrepared(const Need& need) const;
  void loadServices(const ServiceBatch& batch, const std::filesystem::path& path);
  std::vector<Module*> modules();

  HeaderFiles files_;
  CubeAdapter cube_{files_.cubeStructs, files_.cubeBuffers};
  CompileCache cache_;
  /// Whether the service's text names anything that differs between builds.
  bool serviceDependsOnBuild_;
  std::map<Build, QueueModule> queues_;
  std::list<Module> serviceModules_;
  std::map<Build, Services> services_;
  std::optional<Finding> broken_;
};

}  // namespace kfcheck
