#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// Each posted message is served once, in order and intact, from a slot of its own ring.
class QueueCheck {
 public:
  QueueCheck(const Watched& watched, Ledger& ledger);

  /// The dispatcher will never look at this ring's messages again, although nothing holds it back.
  void neverServed(CoreId core);

 private:
  /// One end's way through a ring.
  struct Walk {
    std::optional<Address> last;
    /// The first move that led anywhere but to the next slot. Both ends may agree on one, so it is only a suspect.
    CodeSite irregularAt = CodeSite::None;
  };
  struct Ring {
    Walk sender;
    Walk receiver;
    bool rolledBack = false;
    /// Where the receiver has last looked.
    Visit looked;
  };

  void onSenderLooked(const Visit& visit);
  void onPosted(const Visit& visit, const Post& post);
  void onReceiverLooked(const Visit& visit);
  void onReceived(const Visit& visit);
  void onRolledBack(const Visit& visit);
  void onServing(CoreId core);
  void onRefused(CoreId core, Refusal refusal);
  void onDone(const Posted& posted);
  void onFreed(CoreId core, Address slot);

  bool requireInRing(CoreId actor, const Visit& visit);
  void walk(Walk& end, const Visit& visit) const;
  void requireIntact(const Posted& posted);
  void reportRollback(const Visit& next);
  [[nodiscard]] CodeSite suspect(CoreId core) const;
  [[nodiscard]] uint64_t slotNumber(CoreId core, Address slot) const;
  [[nodiscard]] bool holdsHeadOf(const Posted& posted) const;

  const Watched& watched_;
  const Ledger& ledger_;
  std::array<Ring, kMaxVectorCores> rings_;
  std::array<bool, kMaxVectorCores> reportedDerailment_{};
  bool refused_ = false;
  CoreId nextTurn_ = CoreId::Aiv0;
};

}  // namespace kfcheck
