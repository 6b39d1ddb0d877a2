// The rules that tell new findings from known ones, and effects from causes, as tables.
#include "harness/triage/novelty.h"

#include <gmock/gmock.h>

#include "harness/checks/attribution.h"
#include "harness/checks/findings.h"

namespace kfcheck {
namespace {

/// A finding at one call of the first vector core, with ways to vary it.
struct At {
  At(Check check, int64_t call, std::string values = "1")
      : finding{.check = check, .subject = "s", .message = std::move(values)} {
    finding.place = {CoreId::Aiv0, 0, CallNumber{call}};
    finding.code.function = "F";
  }
  operator Finding() const { return finding; }

  At& in(std::string function) {
    finding.code.function = std::move(function);
    return *this;
  }
  At& about(Subject subject) {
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

constexpr Check kLost = Check::IterateSettingLost;
constexpr Check kMismatch = Check::ResultMismatch;

TEST(Novelty, IsKnownOnlyIfTheCaseWentWrongInTheSameWay) {
  using enum Novelty;
  const At lost(kLost, 3);
  const At stray(Check::MemoryOutsideMessage, 3);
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
       {{{At(Check::ArithOverflow, 3), At(Check::ArithOverflow, 3).in("G")}}, {{At(Check::ArithOverflow, 3)}}}},
      {"a crash behind a known fault", New, {{{lost, At(Check::CrashSignal, 3)}}, {{lost}}}},
      {"an effect that the known fault did not have", New, {{{lost, At(kMismatch, 3).asEffect()}}, {{lost}}}},
      {"a lost setting at another call than a stray read", New, {{{stray, At(kLost, 4)}}, {{stray}}}},
      {"a lost setting with a new stray read", New, {{{stray, lost}}, {{}}}},
      {"a second assertion",
       New,
       {{{At(Check::CrashAssertion, 3), At(Check::CrashAssertion, 3).about("t")}}, {{At(Check::CrashAssertion, 3)}}}},
      {"a return in place of an assertion", New, {{{At(Check::EventMissing, 3)}}, {{At(Check::CrashAssertion, 3)}}}},
      {"a repair of a later call excuses nothing", New, {{{lost}}, {{At(Check::ArithOffset, 4)}}}},
      {"a repair of the same call excuses no values",
       Worse,
       {{{At(kLost, 3, "2")}}, {{lost, At(Check::ArithOffset, 3)}}}},
  });
}

TEST(Novelty, ForgivesWhatAHarmlessEditDoes) {
  using enum Novelty;
  const At lost(kLost, 3);
  const At stale(Check::CacheStaleRead, 3);
  const At stray(Check::MemoryOutsideMessage, 3);
  expectNovelties({
      {"a renamed function", Known, {{{At(lost).in("G")}}, {{lost}}}},
      {"a reworded assertion", Known, {{{At(Check::CrashAssertion, 3).about("t")}}, {{At(Check::CrashAssertion, 3)}}}},
      {"an error before", Known, {{{At(lost).asWarning()}}, {{lost}}}},
      {"at fewer calls", Known, {{{At(kLost, 5)}}, {{At(lost).alsoAt(5)}}}},
      {"in another schedule", Known, {{{lost}, {}}, {{}, {lost}}}},
      {"at another call by luck", Known, {{{At(kLost, 5)}, {lost}}, {{lost}, {lost}}}},
      {"other values by luck", Known, {{{At(kLost, 3, "2")}, {lost}}, {{lost}, {lost}}}},
      {"other wrong numbers",
       Known,
       {{{lost, At(kMismatch, 3, "2").asEffect()}}, {{lost, At(kMismatch, 3).asEffect()}}}},
      {"other values after a repair", Known, {{{At(kLost, 3, "2")}}, {{At(Check::ArithOffset, 2), lost}}}},
      {"other values from fields that have moved", Known, {{{At(kLost, 3, "2")}}, {{lost}}, true, false}},
      {"other sizes", Known, {{{At(kLost, 9, "2")}}, {{lost}}, false}},
      {"only with other sizes", Unclear, {{{lost}}, {{}}, false}},
      {"behind a repaired hang", Unclear, {{{lost}}, {{At(Check::LivenessDeadlock, 2)}}}},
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
      {lost, At(Check::MemoryOutOfBounds, 3), true},
      {At(Check::EventMissing, 3), At(Check::LivenessDeadlock, 4).on(CoreId::Aiv1), true},
      {At(Check::QueuePhantom, 3), At(Check::CrashSignal, 3), true},
      {At(Check::C5, 3), At(Check::CrashSignal, 3), true},
      {At(Check::C5, 3), At(Check::CacheStaleRead, 3), false},
      {lost, At(kMismatch, 3).on(CoreId::Aiv1), false},
      {At(lost).asWarning(), At(kMismatch, 3), false},
      {lost, At(Check::CrashSignal, 3), false},
      {lost, At(Check::LivenessDeadlock, 4), false},
      {lost, At(Check::QueueLost, 4), false},
      {At(Check::CacheStaleRead, 3), At(Check::EventMissing, 3), false},
      {At(Check::CrashAssertion, 3), At(kMismatch, 3), false},
  };
  for (const AttributionRow& row : rows) {
    std::vector findings{row.earlier, row.later};
    attribute(findings, {}, {});
    EXPECT_EQ(findings[1].cause, row.follows ? row.earlier.identity() : "")
        << name(row.earlier.check) << ", " << name(row.later.check);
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

}  // namespace
}  // namespace kfcheck
