#pragma once

#include "properties/generate/choices.h"

namespace kfcheck {

/// What a case may use at all. Each case leaves most of these out, so that one common fault does not hide the rest.
struct Features {
  // Settings.
  bool bias, tails, orgShapes, init, hf32, userData, idleQuantisation, keptOperands, offsets, wideValues;
  // Ways to run.
  bool tileByTile, asynchronous, atomics, sequential, partialSums, fakes, strides, broadcast, splitLoops;
  // Other traffic.
  bool copies, rewrites, barriers, convolutions;
  /// Whether a run may rely on the bias of the one before. A release keeps it for one run only, so few of its cases do.
  bool lastingBias;
  /// It is not drawn. A release's client packs no result that goes to a local tensor.
  bool clientOfRelease;
  /// Nor are these, which follow from the machine and its client.
  bool ssbuf, lacksSetWithCopy, jointRuns;
  /// With the SSBuffer: whether the rows of an input in UB may end inside a block.
  bool raggedRows;
  // Sizes that reach a boundary, and cost time.
  bool ringLaps, stagingLaps, eventWindow, manyTiles, initLaps;

  static Features draw(Choices& choices) {
    Features features{};
    for (bool* common : {&features.bias, &features.tails, &features.orgShapes, &features.tileByTile,
                         &features.asynchronous, &features.broadcast}) {
      *common = choices.oneIn(2);
    }
    for (bool* usual :
         {&features.init, &features.hf32, &features.userData, &features.keptOperands, &features.offsets,
          &features.atomics, &features.sequential, &features.partialSums, &features.fakes, &features.strides,
          &features.copies, &features.rewrites, &features.barriers, &features.ringLaps, &features.splitLoops}) {
      *usual = choices.oneIn(4);
    }
    for (bool* rare :
         {&features.idleQuantisation, &features.wideValues, &features.convolutions, &features.eventWindow}) {
      *rare = choices.oneIn(8);
    }
    features.stagingLaps = choices.oneIn(24);
    features.manyTiles = choices.oneIn(48) && !features.stagingLaps;
    features.initLaps = choices.oneIn(256) && choices.oneIn(2);
    features.ringLaps = features.ringLaps && !features.manyTiles && !features.stagingLaps;
    return features;
  }
};

}  // namespace kfcheck
