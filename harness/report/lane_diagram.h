#pragma once

#include "harness/report/timeline.h"

namespace kfcheck {

/// Moments from `first` up to `last`, which is excluded.
struct MomentRange {
  size_t first = 0;
  size_t last = 0;
};

/// Part of a timeline as SVG, with a lane for each core and time running down. The page gives its classes their look.
/// The calls in `marked` are those that findings are about.
std::string drawLanes(const Timeline& timeline, MomentRange shown, std::span<const Place> marked);

}  // namespace kfcheck
