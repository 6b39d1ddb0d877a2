// The cube instructions' addresses. The instructions are the model's, whatever the target.
//
// An instruction goes ahead if the footprint of each of its walks lies in its buffer. cube.walk shows that this keeps
// every piece of an orderly walk inside. The others show that parameters in range give orderly walks.
#include "model/cube/img2col_matrix.h"
#include "model/cube/walks.h"
#include "properties/proofs/obligations/obligation.h"

namespace kfcheck::obligations {
namespace {

constexpr int64_t kElementBits[] = {4, 8, 16, 32};

int64_t anySigned(const char* name, int64_t lowest, int64_t highest) {
  // A quantisation word, which is no part of any address.
  if (lowest == INT64_MIN) {
    return 0;
  }
  return lowest >= 0 ? static_cast<int64_t>(any(name, static_cast<uint64_t>(lowest), static_cast<uint64_t>(highest)))
                     : lowest + static_cast<int64_t>(any(name, 0, static_cast<uint64_t>(highest - lowest)));
}

/// Any that pass the instruction's range check, which reads the same table.
template <class Params>
Params anyInRange() {
  Params params;
  Params::fields(params, [](const char* name, int64_t& field, int64_t lowest, int64_t highest) {
    field = anySigned(name, lowest, highest);
  });
  return params;
}

// The bounds of an orderly walk.
constexpr int64_t kMostSteps = 1 << 16;
constexpr int64_t kLongestStride = int64_t{1} << 41;
constexpr int64_t kFurthestOrigin = int64_t{1} << 54;

void requireOrderly(const Walk& walk) {
  const auto within = [](int64_t value, int64_t lowest, int64_t highest, const char* label) {
    require(value >= lowest, Check::CubeBounds, label);
    require(value <= highest, Check::CubeBounds, label);
  };
  within(walk.origin, 0, kFurthestOrigin, "a walk starts in range");
  within(walk.outer.count, 0, kMostSteps, "a walk's counts are in range");
  within(walk.inner.count, 0, kMostSteps, "a walk's counts are in range");
  within(walk.outer.bytes, -kLongestStride, kLongestStride, "a walk's strides are in range");
  within(walk.inner.bytes, 0, kLongestStride, "a walk's strides are in range");
  within(walk.pieceBytes, 0, kLongestStride, "a walk's pieces are in range");
}

void requireOrderly(const Route& route) {
  requireOrderly(route.from);
  requireOrderly(route.to);
}

/// An index, and a count that lies above it.
struct Step {
  Step(const char* indexName, const char* restName, int64_t most)
      : index(anySigned(indexName, 0, most - 1)), count(index + 1 + anySigned(restName, 0, most - 1)) {}

  int64_t index;
  int64_t count;
};

}  // namespace

OBLIGATION(cubeWalk, "cube.walk", "If the footprint of a walk lies in a buffer, so does each of its pieces.") {
  const Step outer("outer step", "outer steps left", kMostSteps);
  const Step inner("inner step", "inner steps left", kMostSteps);
  const int64_t stride = anySigned("outer stride", 1, kLongestStride);
  const int64_t directions[] = {stride, -stride, 0};
  const Walk walk{anySigned("origin", 0, kFurthestOrigin),
                  {outer.count, oneOf("direction", directions)},
                  {inner.count, anySigned("inner stride", 0, kLongestStride)},
                  anySigned("bytes in a piece", 0, kLongestStride)};
  const Footprint footprint = walk.footprint();
  const int64_t piece = walk.at(outer.index, inner.index);
  require(piece >= footprint.begin, Check::CubeBounds, "no piece starts before the footprint");
  require(piece + walk.pieceBytes <= footprint.end, Check::CubeBounds, "no piece ends after the footprint");
}

OBLIGATION(cubeLoads, "cube.loads", "Accepted 2D, 2D V2 and MX loads stay inside their buffers.") {
  const uint64_t form = choose("form", 3);
  if (form == 0) {
    requireOrderly(routeOf(anyInRange<Load2dParams>()));
  } else if (form == 1) {
    requireOrderly(routeOf(anyInRange<Load2dV2Params>(), oneOf("bits", kElementBits)));
  } else {
    requireOrderly(routeOf(anyInRange<LoadMxParams>()));
  }
}

OBLIGATION(cubeTransposes, "cube.transposes", "Accepted transposing loads stay inside their buffers.") {
  const int64_t bits = oneOf("bits", kElementBits);
  requireOrderly(eitherWay("V2") ? routeOf(anyInRange<TransposeV2Params>(), bits)
                                 : routeOf(anyInRange<TransposeParams>(), bits));
}

OBLIGATION(cubeCopies, "cube.copies", "Accepted copies and fills stay inside their buffers.") {
  const uint64_t form = choose("form", 3);
  if (form == 0) {
    requireOrderly(routeOf(anyInRange<BurstParams>()));
  } else if (form == 1) {
    requireOrderly(routeOf(anyInRange<NdToNzParams>(), oneOf("bits", kElementBits), anySigned("matrix", 0, 4094)));
  } else {
    requireOrderly(walkOf(anyInRange<FillParams>(), eitherWay("L1") ? kBlockBytes : kFractalBytes));
  }
}

OBLIGATION(cubeMmad, "cube.mmad", "An accepted Mmad or Fixpipe stays inside its buffers.") {
  const int64_t bits = oneOf("bits", kElementBits);
  if (bits >= 8 && eitherWay("Fixpipe")) {
    return requireOrderly(routeOf(anyInRange<FixpipeParams>(), bits / 8));
  }
  const MmadWalks walks = walksOf(anyInRange<MmadParams>(), bits, eitherWay("chip 2201"));
  requireOrderly(walks.a);
  requireOrderly(walks.b);
  requireOrderly(walks.c);
}

OBLIGATION(cubeImg2col, "cube.img2col", "A tap inside the image reads an element of the planes that were checked.") {
  byConstruction("a column's channel lies in its plane");
  const Step row("pixel's row", "rows below it", 32767);
  const Step across("pixel's column", "columns after it", 32767);
  const Step channel("channel", "channels after it", 64);
  const Img2colMatrix x{{row.count, across.count}, {anySigned("strideW", 1, 63), anySigned("strideH", 1, 63)}};
  const int64_t placeDown = anySigned("place down", 0, 65535);
  const int64_t placeAcross = anySigned("place across", 0, 65535);
  const Img2colMatrix::Column column{anySigned("plane's start", 0, int64_t{1} << 46), channel.count, channel.index,
                                     row.index - placeDown * x.filter.strideH,
                                     across.index - placeAcross * x.filter.strideW};
  const int64_t source = x.source(placeDown, placeAcross, column);
  require(source >= column.planeStart, Check::CubeBounds, "no element lies before its plane");
  require(source < x.planeEnd(column), Check::CubeBounds, "no element lies after its plane");
}

}  // namespace kfcheck::obligations
