#include "harness/foreign/headers/header_target.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/foreign/headers/module_source.h"
#include "model/queue/model_transport.h"
#include "model/service/model_service.h"

namespace kfcheck {
namespace {

/// More would leave a processor idle at the end. Fewer would parse the headers again too often.
constexpr size_t kSignaturesPerModule = 8;

class HeaderSession : public TargetSession, ServiceFactory {
 public:
  HeaderSession(const Build& build, const QueueModule* queue, const HeaderTarget::Services* services,
                Findings& findings)
      : shared_(findings), services_(services) {
    if (queue != nullptr) {
      transport_ = std::make_unique<HeaderTransport>(*queue, shared_);
    } else {
      transport_ = std::make_unique<ModelTransport>(build.chip, build.mixNum, build.ringSlots);
    }
  }

  Transport& transport() override { return *transport_; }
  ServiceFactory& services() override { return *this; }

 private:
  std::unique_ptr<Service> create(Engine& engine) override {
    if (services_ == nullptr) {
      return std::make_unique<ModelService>(engine);
    }
    return std::make_unique<HeaderService>(services_->at(engine.signature()), engine, shared_);
  }

  HeaderCase shared_;
  std::unique_ptr<Transport> transport_;
  const HeaderTarget::Services* services_;
};

std::vector<HeaderFile> listOf(const HeaderFiles& files) {
  std::vector<HeaderFile> list;
  for (const std::optional<HeaderFile>& file : {files.queue, files.service}) {
    if (file) {
      list.push_back(*file);
    }
  }
  return list;
}

bool namesBuildSetting(const std::string& text) {
  const auto names = {"MIX_NUM",          "__MIX_CORE",  "MAX_MSG_COUNT",  "_UB_SIZE",
                      "SysWorkspaceDesc", "GetMsgHead",  "GetUBMapAddr",   "GetUBAvailableAddr",
                      "GetMatmulIncAddr", "MessageImpl", "RollBackMsgImpl"};
  return std::any_of(names.begin(), names.end(),
                     [&](const char* word) { return text.find(word) != std::string::npos; });
}

}  // namespace

HeaderTarget::HeaderTarget(HeaderFiles files)
    : files_(std::move(files)),
      cache_(listOf(files_)),
      serviceDependsOnBuild_(files_.service && namesBuildSetting(files_.service->text)) {}

// A service that names no build setting is the same code in every build, and is compiled once.
Build HeaderTarget::serviceBuild(const Build& build) const {
  return serviceDependsOnBuild_ ? build : Build{.defines = build.defines};
}

bool HeaderTarget::isPrepared(const Need& need) const {
  const auto compiled = services_.find(serviceBuild(need.build));
  const auto hasService = [&](const Signature& signature) {
    return compiled != services_.end() && compiled->second.contains(signature);
  };
  return (!files_.queue || queues_.contains(need.build)) &&
         (!files_.service || std::all_of(need.signatures.begin(), need.signatures.end(), hasService));
}

std::vector<HeaderTarget::ServiceBatch> HeaderTarget::missingServices(std::span<const Need> needs) const {
  std::map<Build, std::set<Signature>> missing;
  for (const Need& need : files_.service ? needs : std::span<const Need>()) {
    const Build build = serviceBuild(need.build);
    for (const Signature& signature : need.signatures) {
      if (!services_.contains(build) || !services_.at(build).contains(signature)) {
        missing[build].insert(signature);
      }
    }
  }
  std::vector<ServiceBatch> batches;
  for (const auto& [build, signatures] : missing) {
    const size_t first = batches.size();
    const size_t count = ceilDiv(signatures.size(), kSignaturesPerModule);
    batches.resize(first + count, {build});
    size_t dealt = 0;
    for (const Signature& signature : signatures) {
      batches[first + dealt++ % count].signatures.push_back(signature);
    }
  }
  return batches;
}

void HeaderTarget::prepare(std::span<const Need> needs) {
  if (broken_) {
    throw BrokenTarget(*broken_);
  }
  if (std::all_of(needs.begin(), needs.end(), [&](const Need& need) { return isPrepared(need); })) {
    return;
  }
  const std::vector<ServiceBatch> batches = missingServices(needs);
  std::vector<CompileCache::Unit> units;
  units.reserve(batches.size());
  for (const ServiceBatch& batch : batches) {
    units.push_back(serviceModule(cache_, files_, batch.build, batch.signatures));
  }
  std::vector<Build> builds;
  for (const Need& need : needs) {
    if (files_.queue && !queues_.contains(need.build) &&
        std::find(builds.begin(), builds.end(), need.build) == builds.end()) {
      builds.push_back(need.build);
      units.push_back(queueModule(cache_, files_, need.build));
    }
  }

  const std::vector<CompileCache::Result> results = cache_.compile(units);
  for (size_t i = 0; i < results.size(); ++i) {
    if (results[i].output.empty()) {
      const bool isQueue = i >= batches.size();
      broken_ = {isQueue ? "queue.interface" : "iterate.interface", "interface",
                 fmt::format("The header compiles, but its callers would not: {}.", cache_.blameFailure(results[i]))};
      broken_->code.file = (isQueue ? files_.queue : files_.service)->path;
    }
  }
  if (broken_) {
    throw BrokenTarget(*broken_);
  }
  for (size_t i = 0; i < batches.size(); ++i) {
    loadServices(batches[i], results[i].output);
  }
  try {
    for (size_t i = 0; i < builds.size(); ++i) {
      queues_.try_emplace(builds[i], results[batches.size() + i].output, builds[i].chip);
    }
  } catch (BrokenTarget& error) {
    error.finding.code.file = files_.queue->path;
    broken_ = error.finding;
    throw;
  }
}

void HeaderTarget::loadServices(const ServiceBatch& batch, const std::filesystem::path& path) {
  const Module& module = serviceModules_.emplace_back(path);
  std::vector<table::Service> tables(batch.signatures.size());
  module.describe<table::DescribeServices>()(tables.data());
  for (size_t i = 0; i < tables.size(); ++i) {
    services_[batch.build][batch.signatures[i]] = {tables[i], module.image()};
  }
}

std::unique_ptr<TargetSession> HeaderTarget::open(const Build& build, Findings& findings) {
  return std::make_unique<HeaderSession>(build, files_.queue ? &queues_.at(build) : nullptr,
                                         files_.service ? &services_[serviceBuild(build)] : nullptr, findings);
}

std::vector<SourceFile> HeaderTarget::testedFiles() const {
  std::vector<SourceFile> tested;
  for (const HeaderFile& file : listOf(files_)) {
    tested.push_back(
        {file.path,
         std::string(file.path == files_.queue.value_or(HeaderFile()).path ? kQueueHeaderName : kServiceHeaderName),
         file.text});
  }
  return tested;
}

std::vector<Finding> HeaderTarget::faultyDeclarations() const {
  std::vector<Finding> findings;
  for (size_t i = 0; i < table::kForeignFieldCount && !queues_.empty(); ++i) {
    const auto [name, needed] = table::kForeignFields[i];
    if (const uint32_t bits = queues_.begin()->second.table.foreignFields[i].bits; bits != 0 && bits < needed) {
      findings.push_back(
          {.check = "arith.truncation",
           .subject = name,
           .message = fmt::format("{} has {} bits, and its sender has values of {}.", name, bits, needed),
           .code = {files_.queue->path}});
    }
  }
  return findings;
}

std::vector<Module*> HeaderTarget::modules() {
  std::vector<Module*> all;
  for (auto& [build, queue] : queues_) {
    all.push_back(&queue.module);
  }
  for (Module& module : serviceModules_) {
    all.push_back(&module);
  }
  return all;
}

SourceLocation HeaderTarget::locate(CodeSite site) {
  for (Module* module : site == CodeSite::None ? std::vector<Module*>() : modules()) {
    if (module->image().contains(Address{static_cast<uint64_t>(site)})) {
      const SourceLocation& compiled = module->locate(site);
      const HeaderFile* header = cache_.original(compiled.file);
      return header != nullptr ? SourceLocation{header->path, compiled.line, compiled.function} : SourceLocation{};
    }
  }
  return {};
}

HeaderTarget::LineCoverage HeaderTarget::coverage() {
  LineCoverage lines;
  for (Module* module : modules()) {
    std::map<const char*, const HeaderFile*> originals;
    module->forEachLine([&](const char* file, int line, bool executed) {
      const auto known = originals.find(file);
      if (const HeaderFile* header =
              known != originals.end() ? known->second : originals[file] = cache_.original(file)) {
        lines[header->path][line] |= executed;
      }
    });
  }
  return lines;
}

}  // namespace kfcheck
