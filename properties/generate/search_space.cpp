#include "properties/generate/search_space.h"

#include <algorithm>

#include "harness/foreign/function_ids.h"
#include "harness/support/input_error.h"
#include "properties/generate/palette.h"

namespace kfcheck {

namespace {

/// Whether any kernel that keeps the rules can have such an object on a machine.
bool suits(const Signature& types, const Launch& launch) {
  const bool isPair = launch.mixNum == kMaxVectorCores;
  return onlyChipFor(types).value_or(launch.chip) == launch.chip && (isPair || !types.sharesInput()) &&
         (!types.config.enableMixDualMaster || types.sharesBothInputs() == isPair) &&
         !(launch.usesSsbuf() && types.isBatch() && types.stagesInputs());
}

}  // namespace

SearchSpace::SearchSpace(Target& target, const Defines& defines, ClientKind client, std::optional<Chip> onlyChip,
                         std::optional<TransportKind> onlyTransport, Breadth breadth)
    : defines_(defines),
      client_(target.fixedClient().value_or(client)),
      chips_(onlyChip ? std::vector{*onlyChip} : target.chips()),
      breadth_(breadth),
      isSlow_(target.compilesSlowly()),
      hasClientOfRelease_(target.fixedClient().has_value()),
      engine_(target.engine()),
      ratios_{1, kMaxVectorCores},
      hasSmallRing_(!defines.contains("MAX_MSG_COUNT")),
      hasGm_(onlyTransport != TransportKind::Ssbuf),
      dialect_(target.dialect({.client = client_})) {
  if (machine({}, 1, false).launch.mixNum == machine({}, kMaxVectorCores, false).launch.mixNum) {
    ratios_ = {machine({}, 1, false).launch.mixNum};
  }
  if (breadth == Breadth::Sample) {
    ratios_ = {ratios_.back()};
    // Loose headers have the same code for both chips, and a release does not.
    chips_.erase(chips_.begin(), isSlow_ ? chips_.begin() : chips_.end() - 1);
  }
  for (const Signature& signature : palette()) {
    const Chip chip = onlyChipFor(signature).value_or(chips_.front());
    if ((breadth == Breadth::Sample && std::count(paletteSample().begin(), paletteSample().end(), signature) == 0) ||
        std::count(chips_.begin(), chips_.end(), chip) == 0 || target.objectionTo({{.chip = chip}, {signature}})) {
      refused_.insert(signature);
    }
  }
  findVariants(target, onlyTransport);
  if (!hasGm_ && variants_.empty()) {
    throw InputError(
        "there is no SSBuffer transport to search. It needs chip 3510, a build for two vector cores, and the model or "
        "a release that has it");
  }
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {
    // A header may insist on a larger ring.
    hasSmallRing_ = false;
    findVariants(target, onlyTransport);
    target.prepare(needs(false));
  }
  for (const Target::Need& need : needs(hasSmallRing_)) {
    limits_[need.build] = target.limits(need.build);
    wires_[need.build] = target.wire(need.build);
  }
  for (const auto& [vendorName, code] : unknownFunctionIds(target)) {
    unknownFunctions_.push_back(code);
  }
  copiesInputs_ = target.offers(Op::SetTensorAWithCopy);
}

void SearchSpace::findVariants(const Target& target, std::optional<TransportKind> onlyTransport) {
  variants_.clear();
  const auto listOf = [](std::initializer_list<std::span<const Signature>> parts) {
    std::vector<Signature> list;
    for (const std::span<const Signature> part : parts) {
      list.insert(list.end(), part.begin(), part.end());
    }
    return list;
  };
  Scenario direct = machine(Chip::Ascend3510, kMaxVectorCores, false);
  direct.launch.transport = TransportKind::Ssbuf;
  if (onlyTransport != TransportKind::Gm && direct.launch.usesSsbuf() &&
      std::count(chips_.begin(), chips_.end(), Chip::Ascend3510) != 0) {
    addVariant(target, direct,
               breadth_ == Breadth::Sample ? listOf({paletteSample()})
                                           : listOf({palette(), variantPalette(), ssbufPalette(), scaledPalette()}));
  }
  if (breadth_ == Breadth::Sample) {
    return;
  }
  std::vector<Signature> basic;
  std::copy_if(palette().begin(), palette().end(), std::back_inserter(basic), [](const Signature& types) {
    return isBasic(types) || types.sharesBothInputs() || (types.isShared() && types.stages());
  });
  // A release copies into TSCM in another way if it is built for one vector core, where it has only the basic objects.
  const auto firstInTscm = std::find_if(palette().begin(), palette().end(), [](const Signature& types) {
    return types.a.position == Position::Tscm && !types.isBatch();
  });
  const std::span<const Signature> inTscm(firstInTscm, isSlow_ ? 1 : 0);
  for (const Chip chip : hasGm_ ? chips_ : std::vector<Chip>()) {
    Scenario fused = machine(chip, ratios_.back(), hasSmallRing_);
    addVariant(target, fused, listOf({variantPalette(), std::span(basic).first(1)}));
    fused.launch.superKernel = true;
    addVariant(target, fused, basic);
    if (ratios_.size() > 1) {
      addVariant(target, machine(chip, 1, false), listOf({variantPalette().last(1), inTscm}));
    }
  }
}

void SearchSpace::addVariant(const Target& target, Scenario scenario, std::span<const Signature> wanted) {
  std::vector<Signature> signatures;
  std::copy_if(wanted.begin(), wanted.end(), std::back_inserter(signatures), [&](const Signature& types) {
    return suits(types, scenario.launch) && !target.objectionTo({Build::of(scenario), {types}});
  });
  const bool runsWithOneCore = scenario.launch.mixNum == kMaxVectorCores && target.dialect(scenario).countsCoresInQuit;
  const bool isPlain = !scenario.launch.usesSsbuf() && !scenario.launch.superKernel && !runsWithOneCore &&
                       std::all_of(signatures.begin(), signatures.end(), isBasic);
  if (!signatures.empty() && !isPlain) {
    variants_.push_back({std::move(scenario), std::move(signatures), runsWithOneCore});
  }
}

void SearchSpace::prepare(Target& target) const {
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {
    // Cases with a small ring then have nothing to be compared with.
    target.prepare(needs(false));
  }
}

std::vector<Op> SearchSpace::impossibleCalls() const {
  const auto hasScales = [](const Variant& variant) {
    return std::any_of(variant.signatures.begin(), variant.signatures.end(),
                       [](const Signature& types) { return types.isScaled; });
  };
  std::vector<Op> calls;
  if (std::none_of(variants_.begin(), variants_.end(), hasScales)) {
    calls = {Op::SetTensorScaleA, Op::SetTensorScaleB};
  }
  if (!copiesInputs_) {
    calls.insert(calls.end(), {Op::SetTensorAWithCopy, Op::SetTensorBWithCopy});
  }
  return calls;
}

bool SearchSpace::admits(const Signature& signature) const {
  if (!hasGm_) {
    const std::vector<Signature>& compiled = variants_.front().signatures;
    return std::find(compiled.begin(), compiled.end(), signature) != compiled.end();
  }
  return !refused_.contains(signature) && (!signature.sharesInput() || ratios_.back() == kMaxVectorCores);
}

const Signature& SearchSpace::admitted(const Signature& signature) const {
  if (admits(signature)) {
    return signature;
  }
  const auto position =
      static_cast<size_t>(std::find(palette().begin(), palette().end(), signature) - palette().begin());
  const Signature& sampled = paletteSample()[position % paletteSample().size()];
  return breadth_ == Breadth::Sample && admits(sampled) ? sampled : palette().front();
}

bool SearchSpace::hasWholePalette(uint32_t ratio, bool smallRing) const {
  return !isSlow_ || (ratio == ratios_.back() && smallRing == hasSmallRing_);
}

bool SearchSpace::hasCompiled(const Scenario& scenario, const Signature& signature) const {
  if (scenario.launch.usesSsbuf()) {
    return !variants_.empty() && variants_.front().machine.launch.usesSsbuf() &&
           std::count(variants_.front().signatures.begin(), variants_.front().signatures.end(), signature) != 0;
  }
  const bool smallRing = hasSmallRing_ && scenario.defines.contains("MAX_MSG_COUNT");
  return !refused_.contains(signature) && (isBasic(signature) || hasWholePalette(scenario.launch.mixNum, smallRing));
}

Scenario SearchSpace::machine(Chip chip, uint32_t ratio, bool smallRing) const {
  Scenario scenario{.file = "generated", .launch = {.chip = chip, .mixNum = ratio}, .client = client_};
  scenario.namesChip = true;
  if (smallRing) {
    scenario.defines["MAX_MSG_COUNT"] = "8";
  }
  applyDefines(scenario, defines_);
  scenario.launch.ratio = scenario.launch.mixNum;
  return scenario;
}

std::vector<Target::Need> SearchSpace::needs(bool withSmallRing) const {
  std::vector<Target::Need> list;
  list.reserve(variants_.size());
  for (const Variant& variant : variants_) {
    list.push_back({Build::of(variant.machine), variant.signatures});
  }
  if (!hasGm_) {
    return list;
  }
  for (const bool smallRing : std::set{false, withSmallRing}) {
    for (const Chip chip : chips_) {
      for (const uint32_t ratio : ratios_) {
        if (isSlow_ && ratio != ratios_.back() && smallRing) {
          continue;
        }
        const Scenario scenario = machine(chip, ratio, smallRing);
        Target::Need& need = list.emplace_back(Target::Need{Build::of(scenario)});
        std::copy_if(
            palette().begin(), palette().end(), std::back_inserter(need.signatures), [&](const Signature& signature) {
              return hasCompiled(scenario, signature) && (!isSlow_ || onlyChipFor(signature).value_or(chip) == chip);
            });
      }
    }
  }
  return list;
}

Scenario SearchSpace::emptyScenario(Choices& choices, const Signature& firstObject) const {
  if (!hasGm_) {
    return place(choices, variants_.front().machine);
  }
  const Chip chip = choices.pick({chips_.back(), chips_.front()});
  const bool needsWholePalette = isSlow_ && !isBasic(firstObject);
  const bool alone = choices.oneIn(4) && !firstObject.sharesInput() && !needsWholePalette;
  const uint32_t ratio = alone ? ratios_.front() : ratios_.back();
  const bool smallRing =
      (choices.below(4) != 0 || needsWholePalette) && hasSmallRing_ && (!isSlow_ || ratio == ratios_.back());
  return place(choices, machine(onlyChipFor(firstObject).value_or(chip), ratio, smallRing));
}

Scenario SearchSpace::place(Choices& choices, Scenario scenario) const {
  const int64_t blocks = limits(scenario).maxBlocks;
  scenario.launch.block = static_cast<uint32_t>(choices.pick<int64_t>({0, blocks - 1, choices.below(blocks)}));
  scenario.seed = choices.below(256);
  scenario.schedule = {choices.pick({Policy::Random, Policy::Pct}), static_cast<uint64_t>(choices.below(1 << 16))};
  return scenario;
}

}  // namespace kfcheck
