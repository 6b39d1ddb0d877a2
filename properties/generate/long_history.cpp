#include "properties/generate/long_history.h"

#include <algorithm>

#include "properties/generate/palette.h"
#include "properties/generate/run_writer.h"

namespace kfcheck {
namespace {

struct HistoryKind {
  bool (*suits)(const Signature&);
  Features features{};
  int64_t runs = kRunsOfLongHistory;
};

bool isFirstOfPalette(const Signature& types) { return types == palette().front(); }

/// The smallest of a few, since the number of runs matters here and not their size.
DrawnTiling drawSmallTiling(const Draw& draw, const Signature& types) {
  constexpr int kDraws = 6;
  const auto size = [](const DrawnTiling& drawn) {
    const Tiling& tiling = drawn.tiling;
    return int64_t{tiling.singleCoreM + tiling.baseM} * (tiling.singleCoreN + tiling.baseN) * tiling.singleCoreK *
           std::max(1, tiling.BatchNum) * drawn.loops;
  };
  DrawnTiling smallest = drawTiling(draw.choices, draw.features, types, draw.limits);
  for (int i = 1; i < kDraws; ++i) {
    const DrawnTiling other = drawTiling(draw.choices, draw.features, types, draw.limits);
    if (size(other) < size(smallest)) {
      smallest = other;
    }
  }
  return smallest;
}

Scenario generateHistory(Choices& choices, const SearchSpace& searchSpace, const Signature& types,
                         const HistoryKind& kind) {
  Scenario scenario = searchSpace.emptyScenario(choices, types);
  Features features = kind.features;
  features.ssbuf = scenario.launch.usesSsbuf();
  const Draw draw{choices, features, searchSpace.limits(scenario), scenario};
  const DrawnTiling tiling = drawSmallTiling(draw, types);
  scenario.objects.push_back({"mm", types, tiling.spec});
  for (size_t core = 0; core < scenario.launch.ratio; ++core) {
    ProgramWriter out(scenario, kVectorCores[core]);
    RunWriter runs(draw, out, InstanceId{}, tiling);
    // The last run has settings of its own, which a service that has lost count may no longer take.
    for (const int64_t times : {kind.runs, int64_t{1}}) {
      if (types.sharesInput()) {
        runs.sharedTurn(times);
      } else {
        runs.anyRun(core == 0 ? times : 1);
      }
    }
    runs.settle();
  }
  return scenario;
}

}  // namespace

std::vector<Scenario> generateLongHistories(uint64_t seed, const SearchSpace& searchSpace) {
  const std::initializer_list<HistoryKind> kinds{
      {isFirstOfPalette, {}, kRunsOfLongestHistory},
      {isFirstOfPalette, {.bias = true, .tails = true, .orgShapes = true, .asynchronous = true}},
      {isFirstOfPalette, {.tileByTile = true}},
      {[](const Signature& types) { return types.c.position == Position::Ub && !types.isBatch(); },
       {.tileByTile = true, .asynchronous = true}},
      {[](const Signature& types) { return types.a.position == Position::Ub && !types.isBatch(); }},
      {[](const Signature& types) {
        return types.isBatch() && !types.config.isNBatch && types.c.position == Position::Gm;
      }},
      {[](const Signature& types) { return types.isBatch() && !types.config.allows(IterateMode::Batch); }},
      {[](const Signature& types) { return types.sharesOneInput(); }},
      {[](const Signature& types) { return types.quantises(); }},
  };
  Choices choices(seed);
  std::vector<Scenario> histories;
  for (const HistoryKind& kind : kinds) {
    std::vector<Signature> suitable;
    std::copy_if(palette().begin(), palette().end(), std::back_inserter(suitable),
                 [&](const Signature& types) { return searchSpace.admits(types) && kind.suits(types); });
    if (!suitable.empty()) {
      const Signature& types = suitable[static_cast<size_t>(choices.below(std::ssize(suitable)))];
      histories.push_back(generateHistory(choices, searchSpace, types, kind));
    }
  }
  return histories;
}

}  // namespace kfcheck
