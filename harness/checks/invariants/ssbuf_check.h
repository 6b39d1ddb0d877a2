#pragma once

#include <bitset>
#include <map>

#include "harness/checks/ledger.h"

namespace kfcheck {

/// What only the SSBuffer transport must see to. A message is whole before its head word is stored, and is read no
/// further than it was written. L1 and UB are written only when the core that reads them is ready.
class SsbufCheck {
 public:
  SsbufCheck(const Watched& watched, Ledger& ledger);

 private:
  /// A vector core's last copy of an input into L1.
  struct InputCopy {
    CallNumber call{};
    Ticket ticket = Ticket::None;
  };

  void onAccess(Core& core, Range range, Access kind);
  void senderStores(CoreId core, Address slot, Range range);
  void requireWritten(Range range);
  void onFreed(CoreId /*core*/, Address slot) { written_.erase(slot); }
  void onTransfer(Core& core, PipeId pipe, const Transfer& transfer);
  void onEventConsumed(Core& core, EventId id);
  void onAccessing(const Engine& engine, Role role, TensorView view, Range range);
  void onDone(const Posted& /*posted*/) { ubIsFree_ = false; }

  const Watched& watched_;
  const Ledger& ledger_;
  /// By slot: the bytes that the sender has stored since it was last freed.
  std::map<Address, std::bitset<kMessageBytes>> written_;
  std::array<InputCopy, kMaxVectorCores> lastCopy_{};
  /// Whether the cube core has waited for the sender of the message in hand, other than for its inputs.
  bool ubIsFree_ = false;
};

}  // namespace kfcheck
