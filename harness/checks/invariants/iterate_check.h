#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// The engine sees a legal order of calls, is not taken over in mid-run, and gets every setting that the caller made.
class IterateCheck {
 public:
  IterateCheck(const Watched& watched, Ledger& ledger);

  void watch(const Engine& engine) { engines_.push_back(&engine); }

 private:
  void onIterating(const Engine& engine, bool partialSum);
  void onFetching(const Engine& engine, TensorView view, WriteMode mode);
  void onBatching(const Engine& engine, TensorView view, const BatchOptions& options);
  void onMisused(const Engine& engine, Misuse misuse);
  void onTakenOver(const Engine& loser, const Engine& taker);
  void onDone(const Posted& posted);

  void compareSettings(const Engine& engine, const Request& request, int64_t loop);
  void compareInput(const Engine& engine, const Request& request, Role role, int64_t loop);
  void compareAddress(const Engine& engine, Role role, TensorView view, TensorRef tensor, int64_t offset);
  void compareQueueFlag(const Engine& engine, Role role, TensorView view);
  void compareLength(const Engine& engine, Role role, TensorView view);
  void compareRegisters(const Posted& posted);
  void lost(std::string_view setting, const std::string& detail, CodeSite site);

  const Watched& watched_;
  const Ledger& ledger_;
  std::vector<const Engine*> engines_;
  /// For the message in hand.
  int64_t tilesComputed_ = 0;
  /// Where the engine had each operand for that message's first result.
  std::array<Address, kRoleCount> firstAddresses_{};
};

}  // namespace kfcheck
