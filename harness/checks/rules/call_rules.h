// The caller rules that one call keeps or breaks by itself.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

/// Against the object's types and configuration. `before` is the object as the call finds it, or null.
void checkCall(RuleBook& book, const Call& call, const ObjectIntent* before);
/// The sizes of a request's tensors, and what the vendor's engine would make of it.
void checkRequest(RuleBook& book, const Request& request);

}  // namespace kfcheck
