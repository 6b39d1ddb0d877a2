#include "harness/foreign/release/release_target.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/foreign/release/release_client.h"
#include "harness/foreign/release/release_kernel.h"
#include "harness/support/not_modelled.h"

namespace kfcheck {
namespace {

/// Each module parses the whole basic API, which takes as long as ten objects do.
constexpr size_t kObjectsPerModule = 32;

class ReleaseSession : public TargetSession {
 public:
  ReleaseSession(const CompiledBuild& build, ReleaseHardware hardware, Findings& findings)
      : build_(build), hardware_(hardware), shared_(ForeignCase::Kind::Release, findings) {}

  Transport& transport() override { return transport_; }

  std::unique_ptr<Kernel> makeKernel(const Watched& watched, const RunSettings& settings) override {
    shared_.begin(watched, settings);
    return std::make_unique<ReleaseKernel>(watched, build_, hardware_, transport_, shared_, settings);
  }

 private:
  const CompiledBuild& build_;
  ReleaseHardware hardware_;
  ForeignCase shared_;
  ForeignTransport transport_{build_.queue, shared_};
};

void requireModelled(const Build& build) {
  constexpr std::array<std::pair<const char*, const char*>, 2> kSetByScenarios{
      {{"ENABLE_CV_COMM_VIA_SSBUF", "--transport ssbuf, or transport = \"ssbuf\""},
       {"__ASCENDC_ENABLE_SUPER_KERNEL__", "super_kernel = true"}}};
  for (const auto& [macro, spelling] : kSetByScenarios) {
    if (build.defines.contains(macro)) {
      throw NotModelled(
          fmt::format("kfcheck must know of {} and sets it itself. Write {} in a scenario.", macro, spelling));
    }
  }
  constexpr std::array<std::pair<const char*, const char*>, 2> kOtherProtocols{
      {{"ASCENDC_CPU_DEBUG", "a build for the CPU debugger"}, {"ASCENDC_CUBE_ONLY", "a build without vector cores"}}};
  for (const auto& [macro, what] : kOtherProtocols) {
    if (build.defines.contains(macro)) {
      throw NotModelled(fmt::format("{} selects {}, which kfcheck does not model on a release.", macro, what));
    }
  }
}

bool hasMethod(const table::Object& client, Op op) {
  const std::optional<table::ClientCall::Method> method = clientMethodOf(op);
  return !method || (client.methods >> ordinal(*method) & 1) != 0;
}

bool isInDualMaster(const CallSyntax& call, const Plan& plan) {
  const Position first = call.tensors.empty() ? Position::Gm : plan.types.positions[ordinal(call.tensors[0].tensor)];
  return specOf(call.op).onObject() ? existsInDualMaster(call.op) && first == Position::Gm
                                    : !isDataCopy(call.op) || first != Position::Tscm;
}

std::optional<std::string> objectionToCall(const CompiledBuild& build, const Scenario& scenario, const Plan& plan,
                                           const CallSyntax& call) {
  const auto liesIn = [&](size_t argument, Position position) {
    return plan.types.positions[ordinal(call.tensors[argument].tensor)] == position;
  };
  const auto has = [&](Param param) { return call.find(param) != nullptr; };
  if (specOf(call.op).onObject() &&
      !hasMethod(build.object(scenario.object(call.object).signature, Side::Vector), call.op)) {
    return fmt::format("this release's client has no {} for an object of this type", specOf(call.op).name);
  }
  const bool usesSsbuf = scenario.launch.usesSsbuf();
  if (usesSsbuf && (call.op == Op::SetTensorA || call.op == Op::SetTensorB) && liesIn(0, Position::Gm) &&
      scenario.object(call.object).signature.operand(*specOf(call.op).tensors[0].role).position != Position::Gm) {
    return "with the SSBuffer, a release takes a tensor in GM only for an operand whose type says GM";
  }
  if (scenario.isDualMaster() && !isInDualMaster(call, plan)) {
    return fmt::format("with enableMixDualMaster, a release has no such {}", specOf(call.op).name);
  }
  if (call.op == Op::IterateAll && !liesIn(0, Position::Gm) && usesSsbuf && has(Param::Fake)) {
    return "in a release, IterateAll to a local tensor takes no fakeMsg";
  }
  if (call.op == Op::IterateAll && !liesIn(0, Position::Gm) && !usesSsbuf &&
      (has(Param::Sequential) || has(Param::Wait) || has(Param::Fake))) {
    return "in a release, IterateAll to a local tensor takes no argument after enAtomic";
  }
  if (call.op == Op::DataCopyNdToNz && scenario.launch.chip == Chip::Ascend3510 && !usesSsbuf &&
      liesIn(0, Position::Tscm) && liesIn(1, Position::Ub)) {
    return "on chip 3510 a release converts UB to NZ with the vector unit, which kfcheck models only with the SSBuffer";
  }
  return std::nullopt;
}

}  // namespace

ReleaseTarget::ReleaseTarget(HeaderFiles files, ReleaseHardware hardware)
    : files_(std::move(files)),
      release_(*files_.release),
      hardware_(hardware),
      withEngine_(hardware.cubeUnit != nullptr ? std::make_unique<ReleaseSources>(release_, hardware) : nullptr) {}

std::optional<std::string> ReleaseTarget::objectionTo(const Need& need) const {
  if (!release_.queues().contains(need.build.chip)) {
    return fmt::format("{} has no KFC layer for chip {}", release_.root().string(), profile(need.build.chip).name);
  }
  const auto any = [&](auto has) { return std::any_of(need.signatures.begin(), need.signatures.end(), has); };
  using Variants = Release::Variants;
  const std::array<std::pair<bool Variants::*, bool>, 7> needed{{
      {&Variants::ssbuf, need.build.transport == TransportKind::Ssbuf},
      {&Variants::superKernel, need.build.superKernel},
      {&Variants::jointRuns, any([](const Signature& types) { return types.sharesBothInputs(); })},
      {&Variants::dualMaster, any([](const Signature& types) { return types.config.enableMixDualMaster; })},
      {&Variants::partialOutput, any([](const Signature& types) { return types.config.isPartialOutput; })},
      {&Variants::staticTiling, any([](const Signature& types) { return types.config.isStatic; })},
      {&Variants::scales, any([](const Signature& types) { return types.isScaled; })},
  }};
  for (const auto& [variant, isNeeded] : needed) {
    if (isNeeded && !(variants_.*variant)) {
      return fmt::format("the KFC layer of {} has no {}", release_.root().string(), Release::nameOf(variant));
    }
  }
  const auto lacksType = [&](const Signature& types) {
    return types.isScaled && (need.build.transport != TransportKind::Ssbuf || types.isBatch() || types.sharesInput());
  };
  if (any(lacksType)) {
    return "a release has MX scales only with the SSBuffer, and with neither a layout nor ibShare";
  }
  return std::nullopt;
}

std::optional<InputError> ReleaseTarget::objectionTo(const Scenario& scenario, const Plan& plan) const {
  const std::vector<ObjectDecl>& objects = scenario.objects;
  const bool lacksTiling =
      std::any_of(objects.begin(), objects.end(), [](const ObjectDecl& object) { return !object.firstTiling(); });
  if (objects.empty() || objects.size() > table::kMostObjects || (lacksTiling && objects.size() > 1)) {
    return InputError(scenario.file, 0,
                      fmt::format("a kernel on a release registers 1 to {} objects with their tilings, or one without",
                                  table::kMostObjects));
  }
  if (withEngine_ && scenario.postsRawMessages()) {
    return InputError(scenario.file, 0, "raw messages need kfcheck's own engine, which survives whatever they ask for");
  }
  for (const ObjectDecl& object : objects) {
    if (const auto refused = refusedTypes_.find({Build::of(scenario), object.signature});
        refused != refusedTypes_.end()) {
      return InputError(
          scenario.file, 0,
          fmt::format("the release's engine does not compile for the type of '{}': {}", object.name, refused->second));
    }
  }
  const auto isOdd = [&](const ObjectDecl& object) {
    const Signature& types = object.signature;
    return types.config.enableMixDualMaster != scenario.isDualMaster() ||
           types.sharesBothInputs() != scenario.sharesBothInputs() ||
           (scenario.isDualMaster() && types.sharesBothInputs() != (scenario.launch.mixNum == kMaxVectorCores));
  };
  if (std::any_of(objects.begin(), objects.end(), isOdd)) {
    return InputError(scenario.file, 0,
                      "on a release, the objects must agree on enableMixDualMaster and on sharing both A and B");
  }
  std::optional<InputError> objection;
  const CompiledBuild& build = builds_.at(Build::of(scenario));
  for (const Program& program : scenario.programs) {
    forEachCall(program, [&](const CallSyntax& call, int line) {
      if (const std::optional<std::string> reason =
              objection ? std::nullopt : objectionToCall(build, scenario, plan, call)) {
        objection.emplace(scenario.file, line, *reason);
      }
    });
  }
  return objection;
}

bool ReleaseTarget::offers(Op op) const {
  return std::any_of(builds_.begin(), builds_.end(), [&](const auto& build) {
    return std::any_of(build.second.objects.begin(), build.second.objects.end(),
                       [&](const auto& object) { return hasMethod(object.second[ordinal(Side::Vector)], op); });
  });
}

void ReleaseTarget::prepare(std::span<const Need> needs) {
  if (broken_) {
    throw BrokenTarget(*broken_);
  }
  std::set<Build> newBuilds;
  std::map<Build, std::set<Signature>> newObjects;
  for (const Need& need : needs) {
    if (objectionTo(need)) {
      continue;
    }
    requireModelled(need.build);
    const auto known = builds_.find(need.build);
    if (known == builds_.end()) {
      newBuilds.insert(need.build);
    }
    for (const Signature& signature : need.signatures) {
      if ((known == builds_.end() || !known->second.objects.contains(signature)) &&
          !refusedTypes_.contains({need.build, signature})) {
        newObjects[need.build].insert(signature);
      }
    }
  }
  // The longest go first.
  std::vector<InstanceBatch> batches = dealIntoBatches(newObjects, kObjectsPerModule);
  std::stable_sort(batches.begin(), batches.end(), [](const auto& left, const auto& right) {
    return left.signatures.size() > right.signatures.size();
  });
  const std::vector<CompileCache::Result> results = compile(batches, newBuilds);
  const auto sidesOf = [&](size_t index) { return std::span(results).subspan(index * kSides.size(), kSides.size()); };
  size_t index = batches.size();
  for (const Build& build : newBuilds) {
    loadKernels(build, sidesOf(index++));
  }
  for (index = 0; index < batches.size(); ++index) {
    loadObjects(batches[index], sidesOf(index));
  }
}

// An engine is strict about types where a service is not, and one that it refuses must not keep the others from
// running.
std::vector<CompileCache::Result> ReleaseTarget::compileEngines(std::vector<InstanceBatch>& batches) {
  for (;;) {
    std::vector<CompileCache::Unit> units;
    std::transform(batches.begin(), batches.end(), std::back_inserter(units),
                   [&](const InstanceBatch& batch) { return withEngine_->objectModule(batch, Side::Cube); });
    std::vector<CompileCache::Result> results = withEngine_->cache().compile(units);
    bool isPruned = false;
    for (size_t index = 0; index < results.size(); ++index) {
      if (!results[index].output.empty()) {
        continue;
      }
      std::vector<Signature>& signatures = batches[index].signatures;
      const std::optional<size_t> culprit = instanceNamedIn(results[index].diagnostics);
      if (!culprit || *culprit >= signatures.size() || signatures.size() == 1) {
        withEngine_->failToCompile(results[index]);
      }
      refusedTypes_[{batches[index].build, signatures[*culprit]}] = firstErrorOf(results[index]);
      signatures.erase(signatures.begin() + static_cast<ptrdiff_t>(*culprit));
      isPruned = true;
    }
    if (!isPruned) {
      return results;
    }
  }
}

// The dispatcher and the clients never call the engine, so both engines share those modules.
std::vector<CompileCache::Result> ReleaseTarget::compile(std::vector<InstanceBatch>& batches,
                                                         const std::set<Build>& builds) {
  std::vector<CompileCache::Result> engines =
      withEngine_ ? compileEngines(batches) : std::vector<CompileCache::Result>();
  std::vector<CompileCache::Unit> units;
  for (const InstanceBatch& batch : batches) {
    if (!withEngine_) {
      units.push_back(sources_.objectModule(batch, Side::Cube));
    }
    units.push_back(sources_.objectModule(batch, Side::Vector));
  }
  for (const Build& build : builds) {
    std::transform(kSides.begin(), kSides.end(), std::back_inserter(units),
                   [&](Side side) { return sources_.kernelModule(build, side); });
  }
  std::vector<CompileCache::Result> results = sources_.cache().compile(units);
  for (const CompileCache::Result& result : results) {
    if (result.output.empty()) {
      sources_.failToCompile(result);
    }
  }
  for (size_t index = 0; index < engines.size(); ++index) {
    results.insert(results.begin() + static_cast<ptrdiff_t>(index * kSides.size()), std::move(engines[index]));
  }
  return results;
}

void ReleaseTarget::loadKernels(const Build& build, std::span<const CompileCache::Result> sides) {
  std::array<table::Kernel, kSides.size()> kernels{};
  for (size_t side = 0; side < kSides.size(); ++side) {
    code_.load(sides[side]).describe<table::DescribeKernel>()(kernels[side]);
  }
  try {
    builds_.emplace(build, CompiledBuild{kernels, {kernels[ordinal(queueSideOf(build.chip))].queue, build.chip}});
  } catch (BrokenTarget& error) {
    error.finding.code.file = queuePath(build);
    broken_ = error.finding;
    throw;
  }
}

void ReleaseTarget::loadObjects(const InstanceBatch& batch, std::span<const CompileCache::Result> sides) {
  for (size_t side = 0; side < kSides.size(); ++side) {
    std::vector<table::Object> tables(batch.signatures.size());
    code_.load(sides[side]).describe<table::DescribeObjects>()(tables.data());
    for (size_t i = 0; i < tables.size(); ++i) {
      builds_.at(batch.build).objects[batch.signatures[i]][side] = tables[i];
    }
  }
}

std::unique_ptr<TargetSession> ReleaseTarget::open(const Build& build, Findings& findings) {
  return std::make_unique<ReleaseSession>(builds_.at(build), hardware_, findings);
}

std::vector<SourceFile> ReleaseTarget::testedFiles() const {
  std::vector<SourceFile> tested = code_.files();
  const std::vector<SourceFile> cube = cube_.testedFiles();
  tested.insert(tested.end(), cube.begin(), cube.end());
  return tested;
}

std::vector<SourceFile> ReleaseTarget::protocolFiles() const {
  std::vector<SourceFile> files;
  for (const std::filesystem::path& file : release_.files()) {
    if (Release::isProtocolFile(file) || (withEngine_ && Release::isEngineFile(file))) {
      files.push_back({release_.root() / file, file, release_.read(file)});
    }
  }
  return files;
}

std::vector<Finding> ReleaseTarget::faultyDeclarations() const {
  std::vector<Finding> findings;
  std::set<Chip> seen;
  for (const auto& [build, compiled] : builds_) {
    std::vector<Finding> own =
        seen.insert(build.chip).second ? compiled.queue.faultyDeclarations() : std::vector<Finding>();
    for (Finding& finding : own) {
      finding.code.file = queuePath(build);
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace kfcheck
