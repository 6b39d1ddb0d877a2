#include "properties/proofs/suite.h"

#include <fmt/format.h>

#include <set>

#include <algorithm>
#include "harness/foreign/headers/module_source.h"

namespace kfcheck::proof {
namespace {

/// A second size shows a 64 that stands where MAX_MSG_COUNT should.
constexpr uint32_t kSmallRing = 8;
constexpr std::array<uint32_t, 12> kSweptRings{2, 4, 8, 12, 16, 24, 32, 128, 248, 254, 255, 256};

}  // namespace

std::vector<SuiteEntry> suiteEntries(const HeaderFiles& files, const Defines& defines, bool sweep) {
  Scenario settings;
  applyDefines(settings, defines);
  Build given = Build::of(settings);
  // A release has a queue for each chip, and one service for all.
  const std::vector<Chip> chips = files.release ? files.release->chips() : std::vector{given.chip};
  given.chip = chips.back();

  std::vector<SuiteEntry> entries;
  for (const char* name : {"nbatch", "iterate", "events", "fields", "l1"}) {
    entries.push_back({name, Part::Service, given});
  }
  entries.push_back({"tiles", Part::Model, {}});
  entries.push_back({"cube", Part::Model, {}});
  entries.push_back({"staging", Part::Model, {}});
  entries.push_back({"ssbuf", Part::Model, {}});
  std::set<uint32_t> rings{given.ringSlots};
  if (!defines.contains("MAX_MSG_COUNT")) {
    sweep ? rings.insert(kSweptRings.begin(), kSweptRings.end()) : rings.insert({kSmallRing});
  }
  for (const Chip chip : chips) {
    given.chip = chip;
    const size_t first = entries.size();
    entries.push_back({"message", Part::Queue, given});
    if (files.release) {
      entries.push_back({"allocator", Part::Client, given});
    }
    for (const uint32_t slots : rings) {
      Build build = given;
      build.ringSlots = slots;
      const bool swept = slots != given.ringSlots;
      entries.push_back({"ring", Part::Queue, build, true, false, swept});
      entries.push_back({"workspace", Part::Queue, build, true, true, swept});
      if (!defines.contains("__MIX_CORE_AIC_RATION__") && (sweep || !swept)) {
        build.mixNum = 1;
        entries.push_back({"workspace", Part::Queue, build, true, true, swept});
      }
    }
    std::for_each(entries.begin() + static_cast<ptrdiff_t>(first), entries.end(),
                  [&](SuiteEntry& entry) { entry.variesWithChip = chips.size() > 1; });
  }
  return entries;
}

SuiteSources::SuiteSources(const HeaderFiles& files) : files_(files) {
  if (files.release) {
    release_.emplace(*files.release, obligationFiles());
  } else {
    loose_.emplace(files.protocolHeaders(), obligationFiles());
  }
}

bool SuiteSources::involves(Part part) const {
  return part != Part::Model && (release_ || files_.queue || (files_.service && part == Part::Service));
}

CompileCache::Unit SuiteSources::preludeFor(const SuiteEntry& entry) const {
  if (!involves(entry.part)) {
    return {.flags = {fmt::format("-DMAX_MSG_COUNT={}", entry.build.ringSlots),
                      fmt::format("-DKFCHECK_UB_BYTES={}", kAscend3510.ubBytes)}};
  }
  if (release_) {
    return entry.part == Part::Service
               ? release_->matmulPrelude(entry.build, Side::Cube)
               : release_->queuePrelude(entry.build,
                                        entry.part == Part::Client ? Side::Vector : queueSideOf(entry.build.chip));
  }
  return files_.service && entry.part == Part::Service ? servicePrelude(*loose_, files_, entry.build)
                                                       : queuePrelude(*loose_, files_, entry.build);
}

ObligationProgram SuiteSources::programFor(const SuiteEntry& entry, bool sweep) const {
  const bool queue = (files_.queue || release_) && entry.part != Part::Model;
  const bool service = (files_.service || release_) && entry.part == Part::Service;
  CompileCache::Unit unit = preludeFor(entry);
  unit.source += fmt::format("#include \"properties/proofs/obligations/{}.cpp\"\n", entry.name);
  unit.flags.insert(
      unit.flags.end(),
      {fmt::format("-DKFCHECK_QUEUE_HEADER={:d}", queue), fmt::format("-DKFCHECK_SERVICE_HEADER={:d}", service),
       fmt::format("-DKFCHECK_RELEASE={:d}", queue && release_), fmt::format("-DKFCHECK_RATIO={}", entry.build.mixNum),
       fmt::format("-DKFCHECK_CHIP_BLOCKS={}", profile(entry.build.chip).maxBlocks),
       fmt::format("-DKFCHECK_SWEEP={:d}", sweep && entry.part == Part::Service)});
  return {cache(), std::move(unit), entry.part == Part::Service ? !service : !queue};
}

std::string SuiteSources::blameFailure(const CompileCache::Result& result) const {
  if (release_) {
    release_->failToCompile(result);
  }
  return cache().blameFailure(result);
}

}  // namespace kfcheck::proof
