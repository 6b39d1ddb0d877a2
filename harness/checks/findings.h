#pragma once

#include <vector>

#include "harness/checks/finding.h"

namespace kfcheck {

/// The findings of one case, in the order in which they came up. A repeat of one is noted in it.
class Findings {
 public:
  /// Notes the call that a core is working for. For the cube core, the one that posted the message in hand.
  void moveTo(CoreId actor, Place place) { places_[ordinal(actor)] = place; }
  [[nodiscard]] Place placeOf(CoreId actor) const { return places_[ordinal(actor)]; }

  /// A check that is advisory in the catalogue gives a warning.
  void add(Finding finding);
  void add(Place place, Finding finding);
  void add(CoreId actor, Finding finding) { add(placeOf(actor), std::move(finding)); }

  [[nodiscard]] const std::vector<Finding>& all() const { return findings_; }
  /// Repeats included.
  [[nodiscard]] size_t complaints() const { return complaints_; }
  std::vector<Finding> take() { return std::move(findings_); }

 private:
  std::array<Place, kCoreCount> places_{};
  std::vector<Finding> findings_;
  size_t complaints_ = 0;
};

}  // namespace kfcheck
