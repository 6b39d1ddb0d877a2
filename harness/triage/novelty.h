// Whether a case goes wrong in the same way on the old code. This only compares findings, and runs nothing.
#pragma once

#include <vector>

#include "harness/checks/finding.h"

namespace kfcheck {

/// In rising order of weight.
enum class Novelty : uint8_t {
  Known,
  /// The old code does not give it in this case, but had no fair chance to: it stopped sooner, or has other sizes.
  Unclear,
  /// The old code gives the same check and subject, but at other calls or with other values.
  Worse,
  New,
};

/// Of one run.
using FindingList = std::vector<Finding>;

/// The findings of one case on both sides, with a list for each schedule that was run. An edit that adds or drops an
/// access shifts every schedule, so one run on each side proves little.
struct Evidence {
  std::vector<FindingList> now;
  /// Empty if the old code cannot run the case.
  std::vector<FindingList> before;
  /// False if the sizes of the rings differ, or if the case breaks a rule on the old code.
  bool sameLimits = true;
  /// False if a field or a region has moved, so that a stale or stray read finds other bytes.
  bool sameGarbage = true;
};

/// For a finding of the first run of `evidence.now`. Once it is Known, more runs leave it so.
Novelty noveltyOf(const Finding& finding, const Evidence& evidence);

/// A finding of the run with the same check and subject that is at least as severe, or null. The function is not
/// compared, since a change may rename or split it.
const Finding* findSameKind(const FindingList& run, const Finding& wanted);

}  // namespace kfcheck
