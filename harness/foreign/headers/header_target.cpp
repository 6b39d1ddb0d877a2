#include "harness/foreign/headers/header_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/foreign/headers/build_dependence.h"
#include "harness/foreign/headers/header_service.h"
#include "model/queue/model_transport.h"
#include "model/service/model_service.h"

namespace kfcheck {
namespace {

/// More would leave a processor idle at the end. Fewer would parse the headers again too often.
constexpr size_t kServicesPerModule = 8;

class HeaderSession : public PartsSession, ServiceFactory {
 public:
  HeaderSession(const Build& build, const CompiledQueue* queue, const HeaderTarget::Services* services,
                Findings& findings)
      : shared_(ForeignCase::Kind::LooseHeaders, findings), services_(services) {
    if (queue != nullptr) {
      transport_ = std::make_unique<ForeignTransport>(*queue, shared_);
    } else {
      transport_ = std::make_unique<ModelTransport>(build.chip, build.mixNum, build.ringSlots);
    }
  }

  Transport& transport() override { return *transport_; }
  ServiceFactory& services() override { return *this; }

  std::unique_ptr<Kernel> makeKernel(const Watched& watched, const RunSettings& settings) override {
    shared_.begin(watched, settings);
    return PartsSession::makeKernel(watched, settings);
  }

 private:
  std::unique_ptr<Service> create(Engine& engine) override {
    if (services_ == nullptr) {
      return std::make_unique<ModelService>(engine);
    }
    return std::make_unique<HeaderService>(services_->at(engine.signature()), engine, shared_);
  }

  ForeignCase shared_;
  std::unique_ptr<Transport> transport_;
  const HeaderTarget::Services* services_;
};

}  // namespace

HeaderTarget::HeaderTarget(HeaderFiles files)
    : files_(std::move(files)),
      loose_(files_.protocolHeaders()),
      serviceDependsOnBuild_(files_.service && dependsOnBuild(loose_.textsOf(*files_.service),
                                                              files_.queue ? loose_.textsOf(*files_.queue)
                                                                           : std::vector<std::string>())) {}

// A service that uses no build setting is the same code in every build, and is compiled once.
Build HeaderTarget::serviceBuild(const Build& build) const {
  return serviceDependsOnBuild_ ? build : Build{.defines = build.defines};
}

std::vector<InstanceBatch> HeaderTarget::missingServices(std::span<const Need> needs) const {
  std::map<Build, std::set<Signature>> missing;
  for (const Need& need : files_.service ? needs : std::span<const Need>()) {
    const Build build = serviceBuild(need.build);
    for (const Signature& signature : need.signatures) {
      if (!services_.contains(build) || !services_.at(build).contains(signature)) {
        missing[build].insert(signature);
      }
    }
  }
  return dealIntoBatches(missing, kServicesPerModule);
}

std::optional<std::string> HeaderTarget::objectionTo(const Need& need) const {
  const auto isNewer = [](const Signature& types) {
    return types.config.enableMixDualMaster || types.config.isPartialOutput || types.config.isStatic || types.isScaled;
  };
  if (need.build.transport == TransportKind::Ssbuf || need.build.superKernel ||
      std::any_of(need.signatures.begin(), need.signatures.end(), isNewer)) {
    return "the SSBuffer, super-kernels, dual master, partial output, static tiling and MX scales need a whole release "
           "or the "
           "model, and not loose headers";
  }
  return std::nullopt;
}

void HeaderTarget::prepare(std::span<const Need> given) {
  std::vector<Need> needs;
  std::copy_if(given.begin(), given.end(), std::back_inserter(needs),
               [&](const Need& need) { return !objectionTo(need); });
  if (broken_) {
    throw BrokenTarget(*broken_);
  }
  const std::vector<InstanceBatch> batches = missingServices(needs);
  std::vector<CompileCache::Unit> units;
  units.reserve(batches.size());
  for (const InstanceBatch& batch : batches) {
    units.push_back(serviceModule(loose_, files_, batch));
  }
  std::vector<Build> builds;
  for (const Need& need : needs) {
    if (files_.queue && !queues_.contains(need.build) &&
        std::find(builds.begin(), builds.end(), need.build) == builds.end()) {
      builds.push_back(need.build);
      units.push_back(queueModule(loose_, files_, need.build));
    }
  }
  const std::vector<CompileCache::Result> results = loose_.cache().compile(units);
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].output.empty()) {
      const bool isQueue = i >= batches.size();
      broken_ = {
          isQueue ? Check::QueueInterface : Check::IterateInterface, "interface",
          fmt::format("The header compiles, but its callers would not: {}.", loose_.cache().blameFailure(results[i]))};
      broken_->code.file = (isQueue ? files_.queue : files_.service)->path;
    }
  }
  if (broken_) {
    throw BrokenTarget(*broken_);
  }
  for (size_t i = 0; i < batches.size(); ++i) {
    loadServices(batches[i], results[i]);
  }
  for (size_t i = 0; i < builds.size(); ++i) {
    loadQueue(builds[i], results[batches.size() + i]);
  }
}

void HeaderTarget::loadServices(const InstanceBatch& batch, const CompileCache::Result& compiled) {
  std::vector<table::Service> tables(batch.signatures.size());
  code_.load(compiled).describe<table::DescribeServices>()(tables.data());
  for (size_t i = 0; i < tables.size(); ++i) {
    services_[batch.build][batch.signatures[i]] = tables[i];
  }
}

void HeaderTarget::loadQueue(const Build& build, const CompileCache::Result& compiled) {
  table::Queue described{};
  code_.load(compiled).describe<table::DescribeQueue>()(described);
  try {
    queues_.try_emplace(build, described, build.chip);
  } catch (BrokenTarget& error) {
    error.finding.code.file = files_.queue->path;
    broken_ = error.finding;
    throw;
  }
}

std::unique_ptr<TargetSession> HeaderTarget::open(const Build& build, Findings& findings) {
  return std::make_unique<HeaderSession>(build, files_.queue ? &queues_.at(build) : nullptr,
                                         files_.service ? &services_[serviceBuild(build)] : nullptr, findings);
}

std::vector<SourceFile> HeaderTarget::testedFiles() const {
  std::vector<SourceFile> tested = cube_.testedFiles();
  if (files_.queue) {
    tested.push_back({files_.queue->path, std::string(kQueueHeaderName), files_.queue->text});
  }
  if (files_.service) {
    tested.push_back({files_.service->path, std::string(kServiceHeaderName), files_.service->text});
  }
  const std::vector<SourceFile> neighbours = code_.files();
  tested.insert(tested.end(), neighbours.begin(), neighbours.end());
  return tested;
}

std::vector<SourceFile> HeaderTarget::protocolFiles() const {
  std::vector<SourceFile> all = testedFiles();
  for (const std::filesystem::path& path : files_.otherProtocolFiles) {
    if (std::none_of(all.begin(), all.end(), [&](const SourceFile& file) { return file.path == path; })) {
      // Its place in the folder tells it from a header of the same name.
      all.push_back({path, "./" + path.lexically_relative(files_.folder).string(), readFile(path, INT64_MAX)});
    }
  }
  return all;
}

std::vector<Finding> HeaderTarget::faultyDeclarations() const {
  std::vector<Finding> findings =
      queues_.empty() ? std::vector<Finding>() : queues_.begin()->second.faultyDeclarations();
  for (Finding& finding : findings) {
    finding.code.file = files_.queue->path;
  }
  return findings;
}

}  // namespace kfcheck
