#include "harness/sim/target.h"

#include "harness/sim/model_kernel.h"
#include "model/queue/model_transport.h"
#include "model/service/model_service.h"

namespace kfcheck {
namespace {

constexpr std::string_view kRatioMacro = "__MIX_CORE_AIC_RATION__";

class ModelSession : public PartsSession {
 public:
  explicit ModelSession(const Build& build) : transport_(build.chip, build.mixNum, build.ringSlots) {}

  Transport& transport() override { return transport_; }
  ServiceFactory& services() override { return services_; }

 private:
  ModelTransport transport_;
  ModelServiceFactory services_;
};

uint32_t numberOf(const std::string& setting) { return static_cast<uint32_t>(parseInteger(setting).value()); }

}  // namespace

Build Build::of(const Scenario& scenario) {
  Build build{.chip = scenario.launch.chip, .mixNum = scenario.launch.mixNum};
  for (const auto& [macro, value] : scenario.defines) {
    if (macro == "MAX_MSG_COUNT") {
      build.ringSlots = numberOf(value);
    } else if (macro == kRatioMacro) {
      build.mixNum = numberOf(value);
    } else {
      build.defines[macro] = value;
    }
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

std::unique_ptr<Kernel> PartsSession::makeKernel(const Watched& watched, const RunSettings& settings) {
  return std::make_unique<ModelKernel>(watched, settings, transport(), services());
}

void Target::adopt(Scenario& scenario) const {
  scenario.client = fixedClient().value_or(scenario.client);
  if (const std::vector<Chip> own = chips(); own.size() == 1 && !scenario.namesChip && !scenario.cube) {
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

std::unique_ptr<TargetSession> ModelTarget::open(const Build& build, Findings& /*findings*/) {
  return std::make_unique<ModelSession>(build);
}

}  // namespace kfcheck
