// The rules of the SSBuffer transport, of joint runs, and of dual master, partial output and static tiling.
#pragma once

#include <list>
#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

void checkVariantOfObject(RuleBook& book, InstanceId id);

/// Follows one core's calls.
class VariantRules {
 public:
  explicit VariantRules(RuleBook& book) : book_(book) {}

  /// After the intent has applied the call.
  void check(const Call& call, const Effect& effect);

 private:
  void checkStatement(const Call& call);
  void checkInputsFromUb(const Call& call, const Request& request);
  void checkLocalWorkspace(const Call& call, const Request& request);
  void checkJointRun(const Call& call);
  void checkDualMaster(const Call& call);
  void checkPartialOutput(const Call& call);
  void countUnawaitedRuns(const Call& call, const Effect& effect);

  RuleBook& book_;
  /// The calls of runs that announce themselves with an event, and that the core does not know to be done.
  std::list<CallNumber> unawaitedRuns_;
};

}  // namespace kfcheck
