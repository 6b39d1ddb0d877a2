// What a fuzzing worker keeps, and which inputs it mutates.
#include <gmock/gmock.h>

#include <map>

#include "fuzz/campaign/feature_set.h"
#include "fuzz/campaign/input_queue.h"
#include "fuzz/fuzzers/state_feedback.h"

namespace kfcheck {
namespace {

TEST(FeatureSet, HasOneFeatureForEachPowerOfTwoOfACounter) {
  FeatureSet::clearCounters();
  FeatureSet reached;
  const auto isNews = [&](size_t counter, uint8_t count) {
    StateFeedback::counters()[counter] = count;
    const bool news = reached.absorbCounters();
    EXPECT_EQ(StateFeedback::counters()[counter], 0);
    return news;
  };
  const size_t last = StateFeedback::counters().size() - 1;
  EXPECT_TRUE(isNews(last, 5));
  EXPECT_FALSE(isNews(last, 7));
  EXPECT_TRUE(isNews(last, 1));
  EXPECT_TRUE(isNews(last, 255));
  EXPECT_FALSE(isNews(last, 128));
  EXPECT_TRUE(isNews(0, 5));
  EXPECT_FALSE(isNews(1, 0));
  EXPECT_EQ(reached.size(), 4U);
}

TEST(InputQueue, GivesMoreTurnsToCheapAndToFruitfulInputsAndStarvesNone) {
  const std::map<std::string, Effort> efforts{{"cheap", 100}, {"slow", 1600}, {"fruitful", 1600}};
  InputQueue queue(1);
  for (const auto& [name, effort] : efforts) {
    queue.addNew(name, effort);
  }
  std::map<std::string, int> turns;
  for (int turn = 0; turn < 2000; ++turn) {
    const std::string name = queue.beginTurn();
    ++turns[name];
    queue.endTurn(efforts.at(name), name == "fruitful");
  }
  EXPECT_GT(turns["slow"], 10);
  EXPECT_GT(turns["cheap"], 2 * turns["slow"]);
  EXPECT_GT(turns["fruitful"], 2 * turns["slow"]);
}

}  // namespace
}  // namespace kfcheck
