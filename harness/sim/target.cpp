#include "harness/sim/target.h"

#include "harness/sim/dual_master_kernel.h"
#include "harness/sim/model_kernel.h"
#include "model/queue/model_transport.h"
#include "model/queue/ssbuf_transport.h"
#include "model/service/model_service.h"

namespace kfcheck {
namespace {

constexpr std::string_view kRatioMacro = "__MIX_CORE_AIC_RATION__";

class ModelSession : public PartsSession {
 public:
  explicit ModelSession(const Build& build) : gm_(build.chip, build.mixNum, build.ringSlots), kind_(build.transport) {}
  Transport& transport() override { return kind_ == TransportKind::Ssbuf ? ssbuf_ : gm_; }
  ServiceFactory& services() override { return services_; }

 private:
  ModelTransport gm_;
  SsbufTransport ssbuf_;
  TransportKind kind_;
  ModelServiceFactory services_;
};

uint32_t numberOf(const std::string& setting) { return static_cast<uint32_t>(parseInteger(setting).value()); }

}  // namespace

Build Build::of(const Scenario& scenario) {
  Build build{
      .chip = scenario.launch.chip, .mixNum = scenario.launch.mixNum, .superKernel = scenario.launch.superKernel};
  for (const auto& [macro, value] : scenario.defines) {
    if (macro == "MAX_MSG_COUNT") {
      build.ringSlots = numberOf(value);
    } else if (macro == kRatioMacro) {
      build.mixNum = numberOf(value);
    } else {
      build.defines[macro] = value;
    }
  }
  if (scenario.launch.usesSsbuf() && build.mixNum == kMaxVectorCores) {
    build.transport = TransportKind::Ssbuf;
    // MAX_MSG_COUNT sizes the rings in GM alone.
    build.ringSlots = kDefaultRingSlots;
  }
  return build;
}

void applyDefines(Scenario& scenario, const Defines& defines) {
  for (const auto& [macro, value] : defines) {
    scenario.defines[macro] = value;
  }
  if (const auto ratio = scenario.defines.find(std::string(kRatioMacro)); ratio != scenario.defines.end()) {
    scenario.launch.mixNum = numberOf(ratio->second);
    scenario.defines.erase(ratio);
  }
}

Target::Need Target::Need::of(const Scenario& scenario) {
  Need need{.build = Build::of(scenario)};
  for (const ObjectDecl& object : scenario.objects) {
    need.signatures.push_back(object.signature);
  }
  return need;
}

std::vector<Target::Need> Target::Need::ofAll(std::span<const Scenario> scenarios) {
  std::vector<Need> needs;
  std::transform(scenarios.begin(), scenarios.end(), std::back_inserter(needs), of);
  return needs;
}

std::unique_ptr<Kernel> PartsSession::makeKernel(const Watched& watched, const RunSettings& settings) {
  if (watched.scenario.isDualMaster()) {
    return std::make_unique<DualMasterKernel>(watched);
  }
  return std::make_unique<ModelKernel>(watched, settings, transport(), services());
}

void Target::adopt(Scenario& scenario) const {
  scenario.client = fixedClient().value_or(scenario.client);
  if (const std::vector<Chip> own = chips();
      own.size() == 1 && !scenario.namesChip && !scenario.cube && scenario.launch.transport == TransportKind::Gm) {
    scenario.launch.chip = own.front();
  }
}

void Target::prepareAlone(const Build& build) {
  const Need need{build};
  if (const std::optional<std::string> objection = objectionTo(need)) {
    throw InputError(*objection);
  }
  prepare({&need, 1});
}

TransportLimits Target::limits(const Build& build) {
  prepareAlone(build);
  Findings none;
  return open(build, none)->transport().limits();
}

WireFormat Target::wire(const Build& build) {
  prepareAlone(build);
  Findings none;
  return open(build, none)->transport().wire();
}

// The shipped client is that of CANN 8.1, which has neither the SSBuffer nor super-kernels.
Dialect ModelTarget::dialect(const Scenario& scenario) const {
  return {.countsCoresInQuit =
              scenario.client == ClientKind::Intended || scenario.launch.usesSsbuf() || scenario.launch.superKernel};
}

std::unique_ptr<TargetSession> ModelTarget::open(const Build& build, Findings& /*findings*/) {
  return std::make_unique<ModelSession>(build);
}

}  // namespace kfcheck
