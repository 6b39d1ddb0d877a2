#pragma once

#include <map>

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

/// The caller rules on the flags that one core sets and waits for itself, beside its matmul objects.
class FlagRules {
 public:
  explicit FlagRules(RuleBook& book) : book_(book) {}

  void check(const Call& call);
  /// At the end of the program.
  void finish();

 private:
  struct Tally {
    /// Sets less waits.
    int64_t balance = 0;
    /// Of the last set or wait.
    Place place;
    std::string call;
  };

  void checkCrossCoreFlag(const Call& call);
  void checkSyncAll(const Call& call);
  void checkPipeFlag(const Call& call);
  void count(Tally& tally, const Call& call, bool sets) const;

  RuleBook& book_;
  std::array<Tally, kEventIdCount> crossCoreFlags_;
  /// By event and id.
  std::map<std::pair<int64_t, int64_t>, Tally> pipeFlags_;
  bool callsSyncAll_ = false;
};

}  // namespace kfcheck
