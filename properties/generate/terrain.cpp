#include "properties/generate/terrain.h"

#include "harness/support/input_error.h"
#include "properties/generate/palette.h"

namespace kfcheck {

Terrain::Terrain(Target& target, const Defines& defines, ClientKind client, std::optional<Chip> onlyChip)
    : defines_(defines),
      client_(client),
      onlyChip_(onlyChip),
      ratios_{1, kMaxVectorCores},
      hasSmallRing_(!defines.contains("MAX_MSG_COUNT")) {
  if (machine({}, 1, false).launch.mixNum == machine({}, kMaxVectorCores, false).launch.mixNum) {
    ratios_ = {machine({}, 1, false).launch.mixNum};
  }
  target.prepare(needs(false));
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {
    // A header may insist on a larger ring.
    hasSmallRing_ = false;
  }
  for (const bool smallRing : {false, hasSmallRing_}) {
    for (const Target::Need& need : needs(smallRing)) {
      limits_[need.build] = target.limits(need.build);
    }
  }
}

void Terrain::prepare(Target& target) const {
  target.prepare(needs(false));
  try {
    target.prepare(needs(hasSmallRing_));
  } catch (const InputError&) {  // Cases with a small ring then have nothing to be compared with.
  }
}

Scenario Terrain::machine(Chip chip, uint32_t ratio, bool smallRing) const {
  Scenario scenario{.file = "generated", .launch = {.chip = chip, .mixNum = ratio}, .client = client_};
  if (smallRing) {
    scenario.defines["MAX_MSG_COUNT"] = "8";
  }
  applyDefines(scenario, defines_);
  scenario.launch.ratio = scenario.launch.mixNum;
  return scenario;
}

std::vector<Target::Need> Terrain::needs(bool smallRing) const {
  std::vector<Target::Need> list;
  for (const Chip chip : {Chip::Ascend3510, Chip::Ascend2201}) {
    for (const uint32_t ratio : ratios_) {
      list.push_back({Build::of(machine(chip, ratio, smallRing)), {palette().begin(), palette().end()}});
    }
  }
  return list;
}

Scenario Terrain::emptyScenario(Choices& choices, const Signature& firstObject) const {
  const Chip chip = choices.pick({Chip::Ascend3510, Chip::Ascend2201});
  const bool alone = choices.oneIn(4) && !firstObject.sharesInput();
  const bool smallRing = choices.below(4) != 0 && hasSmallRing_;
  Scenario scenario = machine(onlyChipFor(firstObject).value_or(onlyChip_.value_or(chip)),
                              alone ? ratios_.front() : ratios_.back(), smallRing);
  const int64_t blocks = limits(scenario).maxBlocks;
  scenario.launch.block = static_cast<uint32_t>(choices.pick<int64_t>({0, blocks - 1, choices.below(blocks)}));
  scenario.seed = choices.below(256);
  scenario.schedule = {choices.pick({Policy::Random, Policy::Pct}), static_cast<uint64_t>(choices.below(1 << 16))};
  return scenario;
}

}  // namespace kfcheck
