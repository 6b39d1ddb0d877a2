// The caller rules that one call keeps or breaks by itself.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

/// Against the object's types and configuration. `before` is the object as the call finds it, or null.
void checkCall(RuleBook& book, const Call& call, const ObjectIntent* before);

}  // namespace kfcheck
