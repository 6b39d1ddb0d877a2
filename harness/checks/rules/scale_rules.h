// The rules of MX products.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

void checkScalesOfObject(RuleBook& book, InstanceId id);
/// After the intent has applied a call on an object.
void checkScalesOfCall(RuleBook& book, const Call& call, const Effect& effect);

}  // namespace kfcheck
