#pragma once

#include "harness/checks/rules/sequence_rules.h"
#include "harness/checks/rules/tiling_rules.h"
#include "harness/checks/rules/variant_rules.h"
#include "harness/kernel/matmul/matmul_object.h"

namespace kfcheck::kernel {

/// Applies the rules of scenarios to one core's calls as they are made. Those on messages and their order are for
/// clients only, and those on tilings and tensors for the engine as the release ships it.
class CallJudge {
 public:
  CallJudge(const Scenario& scenario, const Plan& plan, const Intent& intent, CoreId core);

  /// The calls are counted from 1, and registration is one of them. These throw InputError for a form of call that
  /// the rules do not know.
  void beforeCall(const MatmulObject& object, const Call& call, CallNumber number, bool registers);
  void afterCall(const MatmulObject& object, const Call& call, const Effect& effect);
  void finish();

  std::vector<Finding> takeFindings();

 private:
  /// Some tiling rules depend on the transposes, which are known when a run starts.
  struct TilingState {
    Place origin;
    std::optional<Transposes> judgedWith;
  };

  void judgeTiling(const Request& request);

  TransportLimits limits_;
  RuleBook book_;
  const Intent& intent_;
  CoreId core_;
  bool hasClient_ = false;
  SequenceRules sequence_;
  VariantRules variants_;
  std::vector<TilingState> tilings_;
};

}  // namespace kfcheck::kernel
