// The rules that tell new findings from known ones, and effects from causes, as tables.
#include "harness/triage/novelty.h"

#include <gmock/gmock.h>

#include "harness/checks/attribution.h"
#include "harness/checks/findings.h"

namespace kfcheck {
namespace {

/// A finding at one call of the first vector core, with ways to vary it.
struct At {
  At(std::string check, int64_t call, std::string values = "1")
      : finding{.check = std::move(check), .subject = "s", .message = std::move(values)} {
    finding.place = {CoreId::Aiv0, 0, CallNumber{call}};
    finding.code.function = "F";
  }
  operator Finding() const { return finding; }

  At& in(std::string function) {
    finding.code.function = std::move(function);
    return *this;
  }
  At& about(std::string subject) {
    finding.subject = std::move(subject);
    return *this;
  }
  At& on(CoreId core) {
    finding.place.core = core;
    return *this;
  }
  At& alsoAt(int64_t call) {
    finding.repeats.push_back({finding.place.core, CallNumber{call}, firstOccurrenceOf(finding).values});
    return *this;
  }
  At& asWarning() {
    finding.severity = Severity::Warning;
    return *this;
  }
  At& asEffect() {
    finding.cause = "an earlier finding";
    return *this;
  }

  Finding finding;
};

struct NoveltyRow {
  const char* story;
  Novelty expected;
  /// The last finding of the first new run is the one to judge.
  Evidence evidence;
};

void expectNovelties(const std::vector<NoveltyRow>& rows) {
  for (const NoveltyRow& row : rows) {
    EXPECT_EQ(noveltyOf(row.evidence.now.front().back(), row.evidence), row.expected) << row.story;
  }
}

constexpr const char* kLost = "iterate.setting-lost";
constexpr const char* kMismatch = "result.mismatch";

TEST(Novelty, IsKnownOnlyIfTheCaseWentWrongInTheSameWay) {
  using enum Novelty;
  const At lost(kLost, 3);
  const At stray("memory.outside-message", 3);
  expectNovelties({
      {"the same", Known, {{{lost}}, {{lost}}}},
      {"clean before", New, {{{lost}}, {{}}}},
      {"another subject", New, {{{lost, At(kLost, 3).about("t")}}, {{lost}}}},
      {"a warning before", New, {{{lost}}, {{At(lost).asWarning()}}}},
      {"other values", Worse, {{{At(kLost, 3, "2")}}, {{lost}}}},
      {"at one more call", Worse, {{{At(lost).alsoAt(5)}}, {{lost}}}},
      {"on the other core too", Worse, {{{lost, At(lost).on(CoreId::Aiv1).in("G")}}, {{lost}}}},
      {"in a second function",
       Worse,
       {{{At("arith.overflow", 3), At("arith.overflow", 3).in("G")}}, {{At("arith.overflow", 3)}}}},
      {"a crash behind a known fault", New, {{{lost, At("crash.signal", 3)}}, {{lost}}}},
      {"an effect that the known fault did not have", New, {{{lost, At(kMismatch, 3).asEffect()}}, {{lost}}}},
      {"a lost setting at another call than a stray read", New, {{{stray, At(kLost, 4)}}, {{stray}}}},
      {"a lost setting with a new stray read", New, {{{stray, lost}}, {{}}}},
      {"a second assertion",
       New,
       {{{At("crash.assertion", 3), At("crash.assertion", 3).about("t")}}, {{At("crash.assertion", 3)}}}},
      {"a return in place of an assertion", New, {{{At("event.missing", 3)}}, {{At("crash.assertion", 3)}}}},
      {"a repair of a later call excuses nothing", New, {{{lost}}, {{At("arith.offset", 4)}}}},
      {"a repair of the same call excuses no values", Worse, {{{At(kLost, 3, "2")}}, {{lost, At("arith.offset", 3)}}}},
  });
}

TEST(Novelty, ForgivesWhatAHarmlessEditDoes) {
  using enum Novelty;
  const At lost(kLost, 3);
  const At stale("cache.stale-read", 3);
  const At stray("memory.outside-message", 3);
  expectNovelties({
      {"a renamed function", Known, {{{At(lost).in("G")}}, {{lost}}}},
      {"a reworded assertion", Known, {{{At("crash.assertion", 3).about("t")}}, {{At("crash.assertion", 3)}}}},
      {"an error before", Known, {{{At(lost).asWarning()}}, {{lost}}}},
      {"at fewer calls", Known, {{{At(kLost, 5)}}, {{At(lost).alsoAt(5)}}}},
      {"in another schedule", Known, {{{lost}, {}}, {{}, {lost}}}},
      {"at another call by luck", Known, {{{At(kLost, 5)}, {lost}}, {{lost}, {lost}}}},
      {"other values by luck", Known, {{{At(kLost, 3, "2")}, {lost}}, {{lost}, {lost}}}},
      {"other wrong numbers",
       Known,
       {{{lost, At(kMismatch, 3, "2").asEffect()}}, {{lost, At(kMismatch, 3).asEffect()}}}},
      {"other values after a repair", Known, {{{At(kLost, 3, "2")}}, {{At("arith.offset", 2), lost}}}},
      {"other values from fields that have moved", Known, {{{At(kLost, 3, "2")}}, {{lost}}, true, false}},
      {"other sizes", Known, {{{At(kLost, 9, "2")}}, {{lost}}, false}},
      {"only with other sizes", Unclear, {{{lost}}, {{}}, false}},
      {"behind a repaired hang", Unclear, {{{lost}}, {{At("liveness.deadlock", 2)}}}},
      {"another value from a known stray read", Unclear, {{{stray, lost}}, {{stray}}}},
      {"the old code cannot run it", Unclear, {{{lost}}, {}}},
      {"an effect of other garbage", Unclear, {{{stale, At(kMismatch, 3).asEffect()}}, {{stale}}, true, false}},
  });
}

TEST(Attribution, PutsAFindingDownOnlyToWhatCanCauseIt) {
  struct AttributionRow {
    Finding earlier;
    Finding later;
    bool follows;
  };
  const At lost(kLost, 3);
  const std::vector<AttributionRow> rows{
      {lost, At(kMismatch, 3), true},
      {lost, At("memory.out-of-bounds", 3), true},
      {At("event.missing", 3), At("liveness.deadlock", 4).on(CoreId::Aiv1), true},
      {At("queue.phantom", 3), At("crash.signal", 3), true},
      {At("contract.C5", 3), At("crash.signal", 3), true},
      {At("contract.C5", 3), At("cache.stale-read", 3), false},
      {lost, At(kMismatch, 3).on(CoreId::Aiv1), false},
      {At(lost).asWarning(), At(kMismatch, 3), false},
      {lost, At("crash.signal", 3), false},
      {lost, At("liveness.deadlock", 4), false},
      {lost, At("queue.lost", 4), false},
      {At("cache.stale-read", 3), At("event.missing", 3), false},
      {At("crash.assertion", 3), At(kMismatch, 3), false},
  };
  for (const AttributionRow& row : rows) {
    std::vector findings{row.earlier, row.later};
    attribute(findings, {}, {});
    EXPECT_EQ(findings[1].cause, row.follows ? row.earlier.identity() : "")
        << row.earlier.check << ", " << row.later.check;
  }
}

TEST(Findings, NoteEachCallAtWhichOneComesUpAgain) {
  Findings findings;
  for (const int64_t call : {3, 3, 5, 5}) {
    findings.add(At(kLost, call));
  }
  ASSERT_EQ(findings.all().size(), 1U);
  EXPECT_EQ(findings.all()[0].occurrences(), Finding(At(kLost, 3).alsoAt(5)).occurrences());
}

TEST(Traits, AreOfChecksThatExist) {
  for (const TraitsOfCheck& row : traitTable()) {
    EXPECT_NE(findCheck(row.id), nullptr) << row.id;
  }
}

}  // namespace
}  // namespace kfcheck
