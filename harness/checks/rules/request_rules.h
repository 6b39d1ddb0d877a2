// The caller rules on the tensors of a request.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

/// The sizes and shapes of a request's tensors, and what the vendor's engine would make of it.
void checkRequest(RuleBook& book, const Request& request);
/// A GetTensorC with doPad, against the tile that it fetches.
void checkPaddedFetch(RuleBook& book, const Call& call, const Effect& effect);

void requireElements(RuleBook& book, Check rule, std::string_view use, TensorId id, int64_t needed);

}  // namespace kfcheck
