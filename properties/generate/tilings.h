// Tilings that keep the rules.
#pragma once

#include "harness/scenario/tiling_spec.h"
#include "model/queue/workspace_layout.h"
#include "properties/generate/features.h"

namespace kfcheck {

struct DrawnTiling {
  /// Every tiling of an object spells out the same fields, so that one can replace another in an Init.
  TilingSpec spec;
  Tiling tiling{};
  /// For a batch object: the counts of one call, and the loops that the axes have room for.
  BatchCounts counts;
  int32_t loops = 1;
};

/// What the extents of an object's shapes must be multiples of.
Shape shapeUnit(const Signature& types, const Features& features);

DrawnTiling drawTiling(Choices& choices, const Features& features, const Signature& types,
                       const TransportLimits& limits);

}  // namespace kfcheck
