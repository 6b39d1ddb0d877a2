#include "properties/proofs/suite.h"

#include <fmt/format.h>

#include <set>

#include "harness/foreign/headers/module_source.h"

namespace kfcheck::proof {
namespace {

/// A second size shows a 64 that stands where MAX_MSG_COUNT should.
constexpr uint32_t kSmallRing = 8;
constexpr std::array<uint32_t, 12> kSweptRings{2, 4, 8, 12, 16, 24, 32, 128, 248, 254, 255, 256};

}  // namespace

std::vector<SuiteEntry> suiteEntries(const Defines& defines, bool sweep) {
  Scenario settings;
  applyDefines(settings, defines);
  const Build given = Build::of(settings);

  std::vector<SuiteEntry> entries;
  for (const char* name : {"nbatch", "iterate", "events", "fields", "l1"}) {
    entries.push_back({name, Subject::Service, given});
  }
  entries.push_back({"tiles", Subject::Model, {}});
  entries.push_back({"cube", Subject::Model, {}});
  entries.push_back({"staging", Subject::Model, {}});
  entries.push_back({"message", Subject::Queue, given});

  std::set<uint32_t> rings{given.ringSlots};
  if (!defines.contains("MAX_MSG_COUNT")) {
    sweep ? rings.insert(kSweptRings.begin(), kSweptRings.end()) : rings.insert({kSmallRing});
  }
  for (const uint32_t slots : rings) {
    Build build = given;
    build.ringSlots = slots;
    const bool swept = slots != given.ringSlots;
    entries.push_back({"ring", Subject::Queue, build, true, false, swept});
    entries.push_back({"workspace", Subject::Queue, build, true, true, swept});
    if (!defines.contains("__MIX_CORE_AIC_RATION__") && (sweep || !swept)) {
      build.mixNum = 1;
      entries.push_back({"workspace", Subject::Queue, build, true, true, swept});
    }
  }
  return entries;
}

std::vector<HeaderFile> headersFor(Subject subject, const HeaderFiles& files) {
  std::vector<HeaderFile> headers;
  if (files.queue && subject != Subject::Model) {
    headers.push_back(*files.queue);
  }
  if (files.service && subject == Subject::Service) {
    headers.push_back(*files.service);
  }
  return headers;
}

ObligationProgram programFor(const SuiteEntry& entry, const CompileCache& cache, const HeaderFiles& files, bool sweep) {
  const bool queue = files.queue && entry.subject != Subject::Model;
  const bool service = files.service && entry.subject == Subject::Service;
  const std::string prelude = service ? servicePrelude(cache, files) : queue ? queuePrelude(cache, files) : "";
  CompileCache::Unit unit{fmt::format("{}#include \"properties/proofs/obligations/{}.cpp\"\n", prelude, entry.name),
                          buildFlags(entry.build)};
  unit.flags.insert(
      unit.flags.end(),
      {fmt::format("-DKFCHECK_QUEUE_HEADER={:d}", queue), fmt::format("-DKFCHECK_SERVICE_HEADER={:d}", service),
       fmt::format("-DKFCHECK_RATIO={}", entry.build.mixNum),
       fmt::format("-DKFCHECK_CHIP_BLOCKS={}", profile(entry.build.chip).maxBlocks),
       fmt::format("-DKFCHECK_SWEEP={:d}", sweep && entry.subject == Subject::Service)});
  return {cache, std::move(unit), entry.subject == Subject::Service ? !service : !queue};
}

}  // namespace kfcheck::proof
