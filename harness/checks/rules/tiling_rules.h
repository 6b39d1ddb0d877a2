// Rules T1 to T27.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

struct Transposes {
  bool a = false;
  bool b = false;

  bool operator==(const Transposes&) const = default;
};

void checkTiling(RuleBook& book, const ObjectDecl& object, const Tiling& tiling, Transposes transposes);
/// T21 and T22.
void checkTypes(RuleBook& book, const ObjectDecl& object);
/// The rules that depend on the counts of a call.
void checkBatchCall(RuleBook& book, const Request& request);

}  // namespace kfcheck
