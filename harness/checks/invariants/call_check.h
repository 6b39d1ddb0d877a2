#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// Each call that asks something of the cube core posts its message, and no request is posted without its call. The
/// other checks follow a request from its call to its result, and would have nothing to say of either.
class CallCheck {
 public:
  CallCheck(const Watched& watched, const Ledger& ledger);

  /// Before the ledger forgets the call.
  void onReturn(CoreId core, const Call& call, const Effect& effect);

 private:
  [[nodiscard]] std::optional<Function> owedBy(CoreId core, const Call& call, const Effect& effect) const;
  void onPosted(const Visit& visit, const Post& post);

  const Watched& watched_;
  const Ledger& ledger_;
  /// By core: whether its present call has posted the message that it owes.
  std::array<bool, kMaxVectorCores> hasPosted_{};
};

}  // namespace kfcheck
