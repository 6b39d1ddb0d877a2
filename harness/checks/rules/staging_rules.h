#pragma once

#include "harness/checks/rules/rule_book.h"

namespace kfcheck {

/// Rules C21 and C22, on what one core sends through its staging ring.
class StagingRules {
 public:
  explicit StagingRules(RuleBook& book) : book_(book), objects_(book.scenario.objects.size()) {}

  /// After the intent has applied the call.
  void check(const Call& call, const Effect& effect);
  void finish();

 private:
  struct Staged {
    /// Reserved and not yet sent.
    uint64_t bytes = 0;
    std::array<bool, kRoleCount> anew{};
    bool runHoldsInputs = false;
  };

  /// The shipped client's AllocUB, if every message is released before the next one stages.
  struct ShippedRing {
    uint64_t head = 0;
    uint64_t tail = 0;

    /// Returns false if it would spin for ever.
    bool reserve(uint64_t bytes, uint64_t ringBytes);
  };

  void checkInSsbuf(const Call& call, const Effect& effect);
  void checkRequest(const Call& call, const Request& request);
  void reserve(const Call& call, uint64_t bytes);
  /// A message goes out with this much staged. `keptFor` says why no service releases it, if none does.
  void send(uint64_t bytes, std::optional<Quirk> keptFor);
  [[nodiscard]] uint64_t stagedBytes(TensorRef tensor) const;

  RuleBook& book_;
  std::vector<Staged> objects_;
  uint64_t total_ = 0;
  /// Since the last message whose release can be relied on.
  uint64_t unreleased_ = 0;
  /// The first message of half the ring or more.
  std::optional<std::pair<Place, uint64_t>> oversized_;
  ShippedRing ring_;
  bool findsNoRoom_ = false;
  /// A message that staged something is on its way, and the core has not waited for it.
  bool inFlight_ = false;
  RequestPtr lastRequest_;
  bool stagedBehindUnawaited_ = false;
};

}  // namespace kfcheck
