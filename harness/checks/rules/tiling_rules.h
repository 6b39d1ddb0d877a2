// Rules T1 to T27.
#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

struct Transposes {
  bool a = false;
  bool b = false;

  bool operator==(const Transposes&) const = default;
};

void checkTiling(RuleBook& book, InstanceId object, const Tiling& tiling, Transposes transposes);
/// The rules that depend on the shape of a run, which a tail may have changed.
void checkRunShape(RuleBook& book, const Request& request);
/// Whether the engine loads the matrices of a batch call in several parts.
constexpr bool splitsBatches(const MatmulConfig& config) {
  return config.batchMode == BatchMode::LargerThanL1 || config.batchMode == BatchMode::SingleLargerThanL1;
}

/// T21 and T22.
void checkTypes(RuleBook& book, InstanceId object);
/// The rules that depend on the counts of a call.
void checkBatchCall(RuleBook& book, const Request& request);

}  // namespace kfcheck
