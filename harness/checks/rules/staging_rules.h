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
  std::optional<std::pair<Place, uint64_t>> oversized_;
};

}  // namespace kfcheck
