// The service under test, and what the obligations about it share.
#pragma once

#if KFCHECK_SERVICE_HEADER
#include "properties/proofs/obligations/targets/header_service.h"
#else
#include "properties/proofs/obligations/targets/model_service.h"
#endif

namespace kfcheck::obligations {

constexpr uint64_t kLargestTensorBytes = uint64_t{64} << 30;

/// A matmul object of some types.
struct Object {
  Signature types;
  void (*serve)(Tiling& tiling, const RequestFields& request);
};

template <Types Given>
constexpr Object kObject{Given, serve<Given>};

inline uint64_t sizeOf(OperandType type) { return bytesOf(type.element, 1); }

inline uint64_t anyAddress(const char* name) { return any(name, 4096, uint64_t{1} << 47); }

inline void describeTypes(const Signature& types) {
  static constexpr const char* kElements[] = {"half", "bfloat16", "float", "int8", "uint8", "int4", "int32"};
  static constexpr const char* kPositions[] = {"GM", "UB", "TSCM"};
  static constexpr const char* kLayouts[] = {"NONE", "BSNGD", "SBNGD", "BNGS1S2", "NORMAL"};
  describe("input type", kElements[ordinal(types.a.element)]);
  describe("output type", kElements[ordinal(types.c.element)]);
  describe("bias type", kElements[ordinal(types.bias.element)]);
  describe("input position", kPositions[ordinal(types.a.position)]);
  describe("output position", kPositions[ordinal(types.c.position)]);
  if (types.isBatch()) {
    describe("input layout", kLayouts[ordinal(types.a.layout)]);
    describe("output layout", kLayouts[ordinal(types.c.layout)]);
  }
}

/// One tile of 16 x 16 x 32, and one matrix in a batch.
inline Tiling smallTiling() {
  Tiling tiling{};
  tiling.usedCoreNum = tiling.depthA1 = tiling.depthB1 = tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb =
      1;
  tiling.isBias = tiling.BatchNum = 1;
  tiling.M = tiling.singleCoreM = tiling.baseM = tiling.ALayoutInfoS = tiling.CLayoutInfoS1 = 16;
  tiling.N = tiling.singleCoreN = tiling.baseN = tiling.BLayoutInfoD = tiling.CLayoutInfoS2 = 16;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = tiling.baseK = tiling.ALayoutInfoD = tiling.BLayoutInfoS = 32;
  tiling.ALayoutInfoB = tiling.ALayoutInfoN = tiling.ALayoutInfoG = 1;
  tiling.BLayoutInfoB = tiling.BLayoutInfoN = tiling.BLayoutInfoG = 1;
  tiling.CLayoutInfoB = tiling.CLayoutInfoN = tiling.CLayoutInfoG = 1;
  return tiling;
}

/// An engine with a given number of tiles. It counts the tiles or batches that are written.
class CountingEngine : public Observer {
 public:
  explicit CountingEngine(uint64_t count) : results(count) {}

  bool iterate() override { return computed_++ < results; }
  void output(const hook::View& /*view*/, bool /*sequential*/) override { ++written; }

  const uint64_t results;
  uint64_t written = 0;

 protected:
  ~CountingEngine() = default;

 private:
  uint64_t computed_ = 0;
};

}  // namespace kfcheck::obligations
