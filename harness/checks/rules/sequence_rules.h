#pragma once

#include "harness/checks/rules/rule_book.h"

#include <list>

namespace kfcheck {

/// The caller rules on the order of one core's calls.
class SequenceRules {
 public:
  SequenceRules(RuleBook& book, const Intent& intent)
      : book_(book), intent_(intent), objects_(book.scenario.objects.size()) {}

  /// Before the intent has applied the call.
  void check(const Call& call);
  /// At the end of the program.
  void finish();

 private:
  struct History {
    /// Where its latest run, and its oldest unawaited request, began.
    Place run;
    std::list<Place> unawaited;
    bool setsOrgShape = false;
    int64_t endedTileRuns = 0;
    /// Whether its latest request was asynchronous, and asked for no event.
    bool askedForNoEvent = false;
  };

  void checkSetter(const Call& call, const ObjectIntent& object);
  void checkEnd(const Call& call, const ObjectIntent& object);
  void checkSetterOrder(const Call& call, const ObjectIntent& object);
  void checkIterate(const Call& call, const ObjectIntent& object);
  void checkRunStart(const Call& call, const ObjectIntent& object);
  void checkOperandsSet(const Call& call, const ObjectIntent& object);
  void checkWaitsBefore(const Call& call, const ObjectIntent& object);
  void checkTileFetch(const Call& call, const ObjectIntent& object);
  void checkAsyncFetch(const Call& call, const ObjectIntent& object, Run::Kind kind);
  void checkWait(const Call& call, const ObjectIntent& object);
  void warnOfLostBuffers(const Call& call, const ObjectIntent& object);
  void checkQueueLock(const Call& call);
  void requireAllFetched(InstanceId id);
  [[nodiscard]] bool posts(const Call& call) const;
  [[nodiscard]] bool siblingComputes() const;

  RuleBook& book_;
  const Intent& intent_;
  std::vector<History> objects_;
  /// The object whose synchronous run holds the cube core.
  std::optional<InstanceId> lock_;
  /// The last object that computed, until its End.
  std::optional<InstanceId> unended_;
};

}  // namespace kfcheck
