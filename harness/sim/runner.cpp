#include "harness/sim/runner.h"

#include <algorithm>

#include "harness/checks/attribution.h"
#include "harness/checks/rules/rules.h"
#include "harness/sim/arena.h"
#include "harness/sim/pinned_chooser.h"
#include "harness/sim/vector_core.h"

namespace kfcheck {
namespace {

AddressMap addressMap(Chip chip, const TransportLimits& limits, const Plan& plan) {
  AddressMap map{.workspace = {Arena::kWorkspace.begin, limits.workspaceBytes},
                 .tensors = {Arena::kGmTensors.begin, plan.memoryBytes[ordinal(Position::Gm)]},
                 .l1 = {Arena::kL1.begin, profile(chip).l1Bytes}};
  if (limits.kind == TransportKind::Ssbuf) {
    map.l1.bytes = kL1InputRoom.end().value;
    map.ssbuf = Arena::kSsbuf;
    map.ub = {Arena::kUbTensors.begin, plan.memoryBytes[ordinal(Position::Ub)]};
  }
  return map;
}

// Both are far above what a working target needs, and soon reached by one that never stops.
int64_t stepLimit(const Plan& plan) { return 100'000 + 1000 * plan.calls + plan.work / 16; }
int64_t workLimit(const Plan& plan) { return 16 * plan.work + (1 << 20); }

/// The cores' frames refer to everything else in a run, so they must go first, however the run ends.
struct Unwinder {
  Simulator& simulator;
  ~Unwinder() { simulator.unwind(); }
};

}  // namespace

bool Case::keepsTheRules() const {
  return std::none_of(rules.begin(), rules.end(), [](const Finding& finding) { return finding.isError(); });
}

const Runner::KnownBuild& Runner::know(const Build& build) {
  if (const auto known = builds_.find(build); known != builds_.end()) {
    return known->second;
  }
  Findings findings;
  const std::unique_ptr<TargetSession> session = target_.open(build, findings);
  KnownBuild known{session->transport().limits(), {}};
  SeededChooser chooser({}, 0);
  Simulator simulator(chooser, stepLimit({}));
  Machine machine({.chip = build.chip, .ratio = build.mixNum, .mixNum = build.mixNum, .transport = build.transport},
                  Arena::memory(), addressMap(build.chip, known.limits, {}), simulator);
  const Unwinder unwinder{simulator};
  simulator.start(CoreId::Aic, [&] {
    inspectTransport(session->transport(), machine.core(CoreId::Aic), known.buildFacts, findings);
  });
  simulator.run(machine);
  known.buildFacts.findings = findings.take();
  return builds_[build] = std::move(known);
}

Case Runner::prepare(const Scenario& scenario) {
  const Target::Need need = Target::Need::of(scenario);
  if (const std::optional<std::string> objection = target_.objectionTo(need)) {
    throw InputError(scenario.file, 0, *objection);
  }
  if (scenario.cube) {
    if (CubeHeaders* headers = target_.cubeHeaders()) {
      headers->prepare(scenario.launch.chip);
    }
    return {scenario, need.build};
  }
  Plan plan = makePlan(scenario, target_.dialect(scenario));
  target_.prepare({&need, 1});
  std::vector<Finding> rules = brokenRules(scenario, plan, know(need.build).limits);
  Case prepared{scenario, need.build, std::move(plan), std::move(rules)};
  // A call that does not compile because it breaks a rule is better explained by that rule.
  if (const std::optional<InputError> objection = target_.objectionTo(scenario, prepared.plan)) {
    if (prepared.keepsTheRules()) {
      throw InputError(*objection);
    }
    prepared.compiles = false;
  }
  return prepared;
}

Outcome Runner::runCube(const Scenario& scenario, uint64_t dataSeed, Spectator* spectator) {
  CubeOutcome outcome = runCubeProgram(scenario, target_.cubeHeaders(), dataSeed);
  ++reach().cases;
  if (spectator != nullptr) {
    spectator->endCubeProgram(outcome);
  }
  return {.findings = std::move(outcome.findings), .steps = outcome.executed};
}

Outcome Runner::run(const Case& prepared, uint64_t dataSeed, const Schedule& schedule, Spectator* spectator) {
  // In the SSBuffer, each word of a message is a step.
  const int64_t stepsPerCall = prepared.scenario.launch.usesSsbuf() ? 24 : 4;
  PinnedChooser chooser(schedule, stepsPerCall * (4 + prepared.plan.calls));
  return run(prepared, dataSeed, chooser, spectator);
}

Outcome Runner::run(const Case& prepared, uint64_t dataSeed, Chooser& chooser, Spectator* spectator) {
  const Scenario& scenario = prepared.scenario;
  if (scenario.cube) {
    return runCube(scenario, dataSeed, spectator);
  }
  if (!prepared.compiles) {
    return {.findings = prepared.rules};
  }
  const Plan& plan = prepared.plan;
  const KnownBuild& known = know(prepared.build);
  Findings findings;
  for (const std::vector<Finding>* settled : {&prepared.rules, &known.buildFacts.findings}) {
    std::for_each(settled->begin(), settled->end(), [&](const Finding& finding) { findings.add(finding); });
  }
  const std::unique_ptr<TargetSession> session = target_.open(prepared.build, findings);
  Transport& transport = session->transport();

  Memory& memory = Arena::memory();
  memory.reset(dataSeed);
  Simulator simulator(chooser, stepLimit(plan));
  Machine machine(scenario.launch, memory, addressMap(scenario.launch.chip, known.limits, plan), simulator);
  TensorStore tensors(plan, memory, {Arena::kGmTensors.begin, Arena::kUbTensors.begin, Arena::kL1.begin}, dataSeed);
  ProtocolSignals protocol;
  Cube cube(machine.core(CoreId::Aic));
  cube.allowance = workLimit(plan);

  static const BlockRegions kNoSuchBlock{};
  const auto& regions = scenario.launch.block < known.buildFacts.regions.size()
                            ? known.buildFacts.regions[scenario.launch.block]
                            : kNoSuchBlock;
  RingMonitor ring(machine, protocol, transport.wire(), known.buildFacts.heads, regions);
  Watched watched{scenario,
                  machine,
                  protocol,
                  ring,
                  cube,
                  transport.wire(),
                  known.limits,
                  regions,
                  tensors,
                  findings,
                  target_.fixedClient().value_or(scenario.client),
                  target_.fixedClient().has_value(),
                  target_.engine() == EngineKind::Own};
  const std::unique_ptr<Kernel> kernel =
      session->makeKernel(watched, {dataSeed, chooser.evaluatesAssertions(), chooser.cutsCountsShort()});
  watched.modelDispatcher = kernel->modelDispatcher();
  Checkers checkers(watched, reach());
  kernel->engineMade.connect<&Checkers::watch>(&checkers);
  if (spectator != nullptr) {
    spectator->begin(watched, checkers);
  }

  const Unwinder unwinder{simulator};
  const auto launch = [&](CoreId core) {
    if (core == CoreId::Aic) {
      kernel->runCube();
    } else {
      VectorCore(watched, checkers, tensors, core, *kernel->makeClient(core)).run();
    }
    checkers.liveness().enter(core, CorePhase::Finished);
  };
  for (const CoreId core : kCores) {
    if (core == CoreId::Aic || takesPart(scenario, core)) {
      checkers.liveness().enter(core, CorePhase::Registering);
      simulator.start(core, [&launch, core] { launch(core); });
    } else if (scenario.launch.launches(core)) {
      checkers.liveness().enter(core, CorePhase::Unregistered);
    }
  }
  Outcome outcome{.ending = simulator.run(machine), .steps = simulator.steps()};
  checkers.finish(outcome.ending);
  if (spectator != nullptr) {
    spectator->end(watched, checkers);
  }

  outcome.findings = findings.take();
  for (Finding& finding : outcome.findings) {
    finding.code = target_.locate(finding.site);
  }
  attribute(outcome.findings, scenario, checkers.ledger().quirks());
  return outcome;
}

}  // namespace kfcheck
