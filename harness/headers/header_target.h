#pragma once

#include <list>

#include "harness/headers/compile_cache.h"
#include "harness/headers/cube_adapter.h"
#include "harness/headers/header_service.h"
#include "harness/headers/header_transport.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// The user's headers, compiled unmodified against the shim. The model stands in for one that is absent.
class HeaderTarget : public Target {
 public:
  using Services = std::map<Signature, CompiledService>;
  /// By file as the user named it, and line: whether any case has executed it.
  using LineCoverage = std::map<std::string, std::map<int, bool>>;

  explicit HeaderTarget(HeaderFiles files);

  void prepare(std::span<const Need> needs) override;
  std::unique_ptr<TargetSession> open(const Build& build, Findings& findings) override;
  SourceLocation locate(CodeSite site) override;
  [[nodiscard]] bool hasHeaderService() const override { return files_.service.has_value(); }
  CubeHeaders* cubeHeaders() override { return files_.cubeStructs || files_.cubeBuffers ? &cube_ : nullptr; }

  [[nodiscard]] const HeaderFiles& files() const { return files_; }
  /// The lines that have code in what has been compiled so far.
  LineCoverage coverage();
  /// Faults of the declarations in what has been compiled so far, which no case would show.
  [[nodiscard]] std::vector<Finding> narrowFields() const;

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
