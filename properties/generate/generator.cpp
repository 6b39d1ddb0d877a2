#include "properties/generate/generator.h"

#include <deque>

#include <algorithm>
#include "properties/generate/palette.h"
#include "properties/generate/run_writer.h"

namespace kfcheck {
namespace {

const Signature& drawSignature(Choices& choices) {
  return palette()[static_cast<size_t>(choices.below(std::ssize(palette())))];
}

/// The objects of one kernel must agree on these.
bool canGoTogether(const Signature& one, const Signature& other) {
  return one.sharesBothInputs() == other.sharesBothInputs() &&
         one.config.enableMixDualMaster == other.config.enableMixDualMaster;
}

/// Writes the two programs a step at a time, so that they meet at every barrier and every ibShare turn.
class KernelWriter {
 public:
  KernelWriter(const Draw& draw, std::span<const Signature> signatures)
      : draw_(draw), choices_(draw.choices), features_(draw.features) {
    Scenario& scenario = draw.scenario;
    std::vector<DrawnTiling> tilings;
    for (const Signature& types : signatures) {
      const std::string number = scenario.objects.empty() ? "" : std::to_string(scenario.objects.size());
      scenario.objects.push_back(
          {"mm" + number, types, tilings.emplace_back(drawTiling(choices_, features_, types, draw.limits)).spec});
    }
    for (ObjectDecl& object : scenario.objects) {
      object.registersTiling = !object.signature.config.isStatic || choices_.oneIn(3);
    }
    if (signatures.size() == 1 && features_.init && !signatures[0].isShared() && choices_.oneIn(4)) {
      scenario.objects[0].registersTiling = false;
    }
    // The two cores of a joint run make the same calls.
    for (size_t core = 0; core < (features_.jointRuns ? 1 : scenario.launch.ratio); ++core) {
      CoreWriter& writer = cores_.emplace_back(scenario, kVectorCores[core]);
      for (size_t n = 0; n < signatures.size(); ++n) {
        writer.runs.emplace_back(draw, writer.out, static_cast<InstanceId>(n), tilings[n]);
      }
    }
  }

  void run(size_t object, int64_t times) {
    const Signature& types = draw_.scenario.objects[object].signature;
    const int64_t idle = choices_.below(4);
    for (size_t core = 0; core < cores_.size(); ++core) {
      if (types.sharesInput()) {
        cores_[core].runs[object].sharedTurn(times);
      } else if (cores_.size() == 1 || idle != static_cast<int64_t>(core)) {
        cores_[core].runs[object].anyRun(times);
      } else if (features_.barriers && choices_.oneIn(2)) {
        // If the setter kept the queue lock, the other core would never reach the barrier.
        cores_[core].runs[object].loneSetter();
      }
    }
  }

  void barrier() {
    // A synchronous run that cannot call End keeps the lock, and the other core from the barrier.
    const std::vector<ObjectDecl>& objects = draw_.scenario.objects;
    if (std::any_of(objects.begin(), objects.end(),
                    [](const ObjectDecl& object) { return !object.signature.config.enableEnd; })) {
      return;
    }
    const Arguments flag{{Param::Id, choices_.between(8, 10)}};
    const bool byFlag = choices_.oneIn(3);
    for (CoreWriter& core : cores_) {
      byFlag ? void(core.out.call(Op::CrossCoreSetFlag, {}, flag)) : void();
      byFlag ? core.out.call(Op::CrossCoreWaitFlag, {}, flag) : core.out.call(Op::SyncAll);
    }
  }

  /// Messages that the matmul service has nothing to do for.
  void payloads(int64_t times) {
    ProgramWriter& out = anyCore().out;
    // An object that shares A and B keeps the queue of whichever core sends it anything, and only aiv0 may.
    if (draw_.scenario.objects[0].registersTiling && !draw_.scenario.sharesBothInputs()) {
      out.turnTo({});
      out.repeat(times, [&] {
        out.call(choices_.pick({Op::Conv3DForward, Op::Conv3DBackpropInput, Op::Conv3DBackpropFilter}), {},
                 {{Param::Id, choices_.below(4)}});
      });
    }
  }

  void inits(int64_t times) {
    if (!draw_.scenario.objects[0].signature.isShared()) {
      anyCore().runs[0].inits(times);
    }
  }

  void finish() {
    for (CoreWriter& core : cores_) {
      for (RunWriter& runs : core.runs) {
        runs.settle();
      }
    }
    if (features_.jointRuns) {
      draw_.scenario.programs[1] = draw_.scenario.programs[0];
      draw_.scenario.sameOnBoth = true;
    }
  }

 private:
  struct CoreWriter {
    CoreWriter(Scenario& scenario, CoreId core) : out(scenario, core) {}
    ProgramWriter out;
    std::deque<RunWriter> runs;
  };

  CoreWriter& anyCore() { return cores_[static_cast<size_t>(choices_.below(std::ssize(cores_)))]; }

  const Draw& draw_;
  Choices& choices_;
  const Features& features_;
  std::deque<CoreWriter> cores_;
};

/// Offset 0 of L1 is an address like any other, which a test for null gets wrong. Only a lone core can have it.
void placeFirstInL1(Scenario& scenario) {
  const Signature& types = scenario.objects[0].signature;
  for (const auto& [name, operand] : {std::pair("c", types.c), {"a", types.a}, {"b", types.b}, {"bias", types.bias}}) {
    for (TensorDecl& tensor : scenario.tensors) {
      if (tensor.name == name && operand.position == Position::Tscm) {
        tensor.offset = 0;
        return;
      }
    }
  }
}

/// How often a step repeats its run.
int64_t drawTimes(const Draw& draw) {
  Choices& choices = draw.choices;
  // Each such run raises an event on the cube core, whose counter has 4 bits.
  if ((draw.features.jointRuns || draw.scenario.isDualMaster()) && draw.features.asynchronous) {
    return draw.features.ringLaps ? choices.between(2, 5) : 1;
  }
  const int64_t slots = std::min<int64_t>(draw.limits.ringSlots, 256);
  if (draw.features.stagingLaps) {
    return choices.pick({5, 9, 14});
  }
  if (draw.features.ringLaps && choices.below(3) != 2) {
    return choices.around(choices.pick<int64_t>({slots / 2, slots, slots, kMaxEventCount - 1}));
  }
  return 1;
}

Features drawFeatures(Choices& choices, const SearchSpace& searchSpace, const Scenario& machine,
                      const Signature& first) {
  Features features = Features::draw(choices);
  features.clientOfRelease = searchSpace.hasClientOfRelease();
  features.lastingBias = !features.clientOfRelease || choices.oneIn(8);
  // A release's engine hangs on a partial sum while enUnitFlag is on, which it is by default.
  features.partialSums = features.partialSums && searchSpace.engine() == EngineKind::Own;
  features.ssbuf = machine.launch.usesSsbuf();
  features.raggedRows = features.ssbuf && choices.oneIn(3);
  features.lacksSetWithCopy = !searchSpace.copiesInputs();
  features.jointRuns = first.sharesBothInputs() && searchSpace.dialect().bothShared == BothShared::OnePosts;
  const bool isDualMaster = first.config.enableMixDualMaster;
  features.stagingLaps = features.stagingLaps && first.stages() && !features.ssbuf;
  features.initLaps = features.initLaps && !features.ssbuf && !features.jointRuns && !isDualMaster;
  features.convolutions = features.convolutions && !features.ssbuf && !isDualMaster;
  features.copies = features.copies && !isDualMaster;
  features.fakes = features.fakes && !features.jointRuns;
  // With the SSBuffer a release's cube core does not wait for both vector cores, so one must not touch a joint result.
  features.rewrites = features.rewrites && !(features.ssbuf && features.jointRuns);
  features.ringLaps = features.ringLaps && !(features.ssbuf && isDualMaster);
  return features;
}

Scenario writeKernel(Choices& choices, const SearchSpace& searchSpace, Scenario scenario,
                     std::span<const Signature> signatures) {
  const Features features = drawFeatures(choices, searchSpace, scenario, signatures[0]);
  const TransportLimits& limits = searchSpace.limits(scenario);
  const Draw draw{choices, features, limits, scenario};
  KernelWriter kernel(draw, signatures);

  for (int64_t steps = features.manyTiles || features.stagingLaps ? 1 : choices.pick({1, 2, 2, 3}); steps > 0;
       --steps) {
    kernel.run(features.stagingLaps ? 0 : static_cast<size_t>(choices.below(std::ssize(signatures))), drawTimes(draw));
    if (features.barriers && choices.below(3) != 2) {
      kernel.barrier();
    }
    if (features.convolutions) {
      kernel.payloads(1);
    }
  }
  if (features.initLaps && scenario.client == ClientKind::Intended) {
    kernel.inits(
        std::min<int64_t>(4096, static_cast<int64_t>(limits.stagingBytes / roundUp(sizeof(Tiling), kCacheLineBytes))) +
        1);
  }
  kernel.finish();
  if (features.offsets && scenario.launch.ratio == 1) {
    placeFirstInL1(scenario);
  }
  return scenario;
}

}  // namespace

Scenario generateScenario(Choices& choices, const SearchSpace& searchSpace) {
  if (!searchSpace.hasGm()) {
    return generateVariant(choices, searchSpace);
  }
  std::vector<Signature> signatures{searchSpace.admitted(drawSignature(choices))};
  Scenario scenario = searchSpace.emptyScenario(choices, signatures[0]);
  const TransportLimits& limits = searchSpace.limits(scenario);
  for (int64_t more = choices.pick({0, 0, 0, 1, 1, 3}); more > 0 && signatures.size() < limits.maxObjects; --more) {
    const Signature& types = drawSignature(choices);
    const bool fitsMachine = onlyChipFor(types).value_or(scenario.launch.chip) == scenario.launch.chip &&
                             (!types.sharesInput() || scenario.launch.ratio > 1) &&
                             searchSpace.hasCompiled(scenario, types);
    signatures.push_back(fitsMachine && !types.sharesBothInputs() && !signatures[0].sharesBothInputs() ? types
                                                                                                       : signatures[0]);
  }
  return writeKernel(choices, searchSpace, std::move(scenario), signatures);
}

Scenario generateVariant(Choices& choices, const SearchSpace& searchSpace) {
  const std::vector<SearchSpace::Variant>& variants = searchSpace.variants();
  if (variants.empty()) {
    return generateScenario(choices, searchSpace);
  }
  // The SSBuffer has more to it than all the others.
  const SearchSpace::Variant& variant =
      variants[static_cast<size_t>(choices.oneIn(3) ? choices.below(std::ssize(variants)) : 0)];
  const auto anyObject = [&] {
    return variant.signatures[static_cast<size_t>(choices.below(std::ssize(variant.signatures)))];
  };
  std::vector<Signature> signatures{anyObject()};
  Scenario scenario = searchSpace.place(choices, variant.machine);
  if (variant.runsWithOneCore && choices.oneIn(6) && !signatures[0].sharesInput()) {
    scenario.launch.ratio = 1;
  }
  for (int64_t more = choices.pick({0, 0, 0, 1, 1, 3});
       more > 0 && signatures.size() < searchSpace.limits(scenario).maxObjects; --more) {
    const Signature types = anyObject();
    signatures.push_back(canGoTogether(types, signatures[0]) && (!types.sharesInput() || scenario.launch.ratio > 1)
                             ? types
                             : signatures[0]);
  }
  return writeKernel(choices, searchSpace, std::move(scenario), signatures);
}

Scenario generateQueueTraffic(Choices& choices, const SearchSpace& searchSpace) {
  if (!searchSpace.hasGm()) {
    return generateVariant(choices, searchSpace);
  }
  const Signature& sharing =
      *std::find_if(palette().begin(), palette().end(), [](const Signature& types) { return types.sharesInput(); });
  std::vector<Signature> signatures{palette().front()};
  Scenario scenario = searchSpace.emptyScenario(choices, signatures[0]);
  if (scenario.launch.ratio > 1) {
    signatures.push_back(sharing);
  }
  const Features features{.tileByTile = choices.oneIn(2), .asynchronous = true, .fakes = true};
  const Draw draw{choices, features, searchSpace.limits(scenario), scenario};
  KernelWriter kernel(draw, signatures);
  const int64_t slots = std::min<int64_t>(draw.limits.ringSlots, 256);
  for (int64_t steps = choices.between(1, 8); steps > 0; --steps) {
    const int64_t times = choices.pick<int64_t>({1, 2, 3, choices.around(slots)});
    const int64_t step = choices.below(8);
    if (step < 4) {
      kernel.payloads(times);
    } else if (step < 7) {
      kernel.run(step < 6 ? signatures.size() - 1 : 0, std::min<int64_t>(times, 9));
    } else {
      kernel.barrier();
    }
  }
  kernel.finish();
  return scenario;
}

}  // namespace kfcheck
