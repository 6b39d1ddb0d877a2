#include "properties/generate/terrain.h"

#include <algorithm>

#include "harness/support/input_error.h"
#include "properties/generate/palette.h"

namespace kfcheck {

Terrain::Terrain(Target& target, const Defines& defines, ClientKind client, std::optional<Chip> onlyChip)
    : defines_(defines),
      client_(target.fixedClient().value_or(client)),
      chips_(onlyChip ? std::vector{*onlyChip} : target.chips()),
      isSlow_(target.compilesSlowly()),
      hasClientOfRelease_(target.fixedClient().has_value()),
      ratios_{1, kMaxVectorCores},
      hasSmallRing_(!defines.contains("MAX_MSG_COUNT")) {
  if (machine({}, 1, false).launch.mixNum == machine({}, kMaxVectorCores, false).launch.mixNum) {
    ratios_ = {machine({}, 1, false).launch.mixNum};
  }
  for (const Signature& signature : palette()) {
    const Chip chip = onlyChipFor(signature).value_or(chips_.front());
    if (std::count(chips_.begin(), chips_.end(), chip) == 0 || target.objectionTo({{.chip = chip}, {signature}})) {
      refused_.insert(signature);
    }
  }
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {
    // A header may insist on a larger ring.
    hasSmallRing_ = false;
    target.prepare(needs(false));
  }
  for (const Target::Need& need : needs(hasSmallRing_)) {
    limits_[need.build] = target.limits(need.build);
  }
  copiesInputs_ = target.offers(Op::SetTensorAWithCopy);
}

void Terrain::prepare(Target& target) const {
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {
    // Cases with a small ring then have nothing to be compared with.
    target.prepare(needs(false));
  }
}

bool Terrain::admits(const Signature& signature) const {
  return !refused_.contains(signature) && (!signature.sharesInput() || ratios_.back() == kMaxVectorCores);
}

bool Terrain::hasWholePalette(uint32_t ratio, bool smallRing) const {
  return !isSlow_ || (ratio == ratios_.back() && smallRing == hasSmallRing_);
}

bool Terrain::hasCompiled(const Scenario& scenario, const Signature& signature) const {
  const bool smallRing = hasSmallRing_ && scenario.defines.contains("MAX_MSG_COUNT");
  return !refused_.contains(signature) && (isBasic(signature) || hasWholePalette(scenario.launch.mixNum, smallRing));
}

Scenario Terrain::machine(Chip chip, uint32_t ratio, bool smallRing) const {
  Scenario scenario{.file = "generated", .launch = {.chip = chip, .mixNum = ratio}, .client = client_};
  scenario.namesChip = true;
  if (smallRing) {
    scenario.defines["MAX_MSG_COUNT"] = "8";
  }
  applyDefines(scenario, defines_);
  scenario.launch.ratio = scenario.launch.mixNum;
  return scenario;
}

std::vector<Target::Need> Terrain::needs(bool withSmallRing) const {
  std::vector<Target::Need> list;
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

Scenario Terrain::emptyScenario(Choices& choices, const Signature& firstObject) const {
  const Chip chip = choices.pick({chips_.back(), chips_.front()});
  const bool needsWholePalette = isSlow_ && !isBasic(firstObject);
  const bool alone = choices.oneIn(4) && !firstObject.sharesInput() && !needsWholePalette;
  const uint32_t ratio = alone ? ratios_.front() : ratios_.back();
  const bool smallRing =
      (choices.below(4) != 0 || needsWholePalette) && hasSmallRing_ && (!isSlow_ || ratio == ratios_.back());
  Scenario scenario = machine(onlyChipFor(firstObject).value_or(chip), ratio, smallRing);
  const int64_t blocks = limits(scenario).maxBlocks;
  scenario.launch.block = static_cast<uint32_t>(choices.pick<int64_t>({0, blocks - 1, choices.below(blocks)}));
  scenario.seed = choices.below(256);
  scenario.schedule = {choices.pick({Policy::Random, Policy::Pct}), static_cast<uint64_t>(choices.below(1 << 16))};
  return scenario;
}

}  // namespace kfcheck
