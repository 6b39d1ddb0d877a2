// Where Iterate, IterateAll and GetTensorC have their tiles written.
#include "properties/proofs/obligations/targets/service.h"

namespace kfcheck::obligations {
namespace {

using enum ElementType;

/// A configuration may state the sizes at compile time. They are those of a 16 x 32 tile in a 48 x 64 block.
constexpr MatmulConfig kFixedSizes{.baseMN = 16 * 32, .singleCoreMN = 48 * 64};
constexpr uint8_t kAllOnly = ordinal(IterateMode::All);

constexpr Object kTiledObjects[] = {
    kObject<Types{}>,
    kObject<Types(Float, Half, Float).outputIn(Position::Ub)>,
    kObject<Types(Half, Float, Half).outputIn(Position::Tscm)>,
    kObject<Types{}.outputIn(Position::Ub).with(kFixedSizes)>,
    kObject<Types{}.with({.iterateMode = kAllOnly})>,
    kObject<Types{}.with(
        {.baseMN = kFixedSizes.baseMN, .singleCoreMN = kFixedSizes.singleCoreMN, .iterateMode = kAllOnly})>,
#if KFCHECK_SWEEP
    kObject<Types(Int8, Int32, Int32).outputIn(Position::Ub)>,
    kObject<Types(Int8, Int8, Int32).outputIn(Position::Ub)>,
    kObject<Types(Int8, Half, Int32)>,
    kObject<Types(Bfloat16, Bfloat16, Float).with({.enableInit = false})>,
#endif
};

class TileWatch final : public CountingEngine {
 public:
  using CountingEngine::CountingEngine;

  // Consecutive whole tiles do not overlap, so equality with the exact product shows that too.
  void output(const hook::View& view, bool sequential) override {
    note("tile", written);
    requireEqual(view.address - start, packed ? written * tileBytes : 0, Check::ArithOffset,
                 "each tile has its exact offset");
    require(sequential == packed, Check::ArithOffset,
            "the engine packs the tile exactly if the service leaves room for it");
    if (written == 0 && !view.local) {
      require(view.bytes >= viewBytes, Check::MemoryViewLength, "the view of C is as long as what is written");
    }
    ++written;
  }

  uint64_t start = 0;
  uint64_t tileBytes = 0;
  uint64_t viewBytes = 0;
  bool packed = false;
};

void describeTiles(const RequestFields& request, uint64_t elements) {
  constexpr uint64_t kScenarioElements = 1 << 20;
  if (elements <= kScenarioElements && request.function == Function::IterateAll) {
    describeScenario(R"(
[[matmul]]
name = "mm"
a = "<input type>"
b = "<input type>"
c = { type = "<output type>", pos = "<output position>" }
tiling = { M = <rows>, N = <baseN>, Ka = 32, baseM = <baseM>, baseN = <baseN> }
[calls]
both = """
mm.SetTensorA(a)
mm.SetTensorB(b)
mm.IterateAll(c, enSequentialWrite=<enSequentialWrite>)
"""
)");
  }
}

void checkTiles(uint64_t maxBlockElements) {
  const Object& object = oneOf("object", kTiledObjects);
  const Signature& types = object.types;
  const bool fixed = types.config.baseMN != 0;
  constexpr Function kCalls[] = {Function::IterateAll, Function::GetTensorC, Function::Iterate};
  constexpr const char* kCallNames[] = {"IterateAll", "GetTensorC", "Iterate<false>"};
  const uint64_t call = choose("call", types.config.iterateMode == kAllOnly ? 1
                                       : types.c.position == Position::Ub   ? 3
                                                                            : 2);
  describeTypes(types);
  describe("call", kCallNames[call]);

  RequestFields request{.function = kCalls[call], .sequential = eitherWay("sequential")};
  const bool oneTile = request.function == Function::GetTensorC;
  // A tail may exceed the tiling's block, so the two are independent.
  const uint64_t tiles = oneTile ? 1 : any("tiles", 1, kInt32Max);
  const uint64_t baseM = 16 * (fixed ? 1 : any("baseM / 16", 1, 256));
  const uint64_t baseN = 16 * (fixed ? 2 : any("baseN / 16", 1, 256));
  const uint64_t m = fixed ? 48 : any("singleCoreM", 1, kInt32Max);
  const uint64_t n = fixed ? 64 : any("singleCoreN", 1, kInt32Max);
  // On the device, the address of a local tensor has 32 bits.
  const bool inL1 = kIsRelease && types.c.position == Position::Tscm;
  request.c = inL1 ? any("cAddr", 1, 512 * kKiB) : anyAddress("cAddr");
  const uint64_t size = sizeOf(types.c);
  const uint64_t tile = productAtMost(64 * kKiB, {baseM, baseN}, "a tile fits L0C");
  productAtMost(inL1 ? 512 * kKiB : kLargestTensorBytes, {tiles, tile, size}, "C has at most 64 GiB");
  productAtMost(kLargestTensorBytes, {m, n, size});
  assume(m * n <= maxBlockElements);
  note("baseM", baseM);
  note("baseN", baseN);
  note("rows", tiles * baseM);
  note("enSequentialWrite", request.sequential);
  describeTiles(request, tiles * tile);

  Tiling tiling = smallTiling();
  tiling.baseM = static_cast<int32_t>(baseM);
  tiling.baseN = static_cast<int32_t>(baseN);
  tiling.M = tiling.singleCoreM = static_cast<int32_t>(m);
  tiling.N = tiling.singleCoreN = static_cast<int32_t>(n);
  TileWatch watch(tiles);
  watch.start = request.c;
  watch.tileBytes = tile * size;
  watch.viewBytes = oneTile ? tile * size : m * n * size;
  watch.packed = request.sequential || request.function == Function::Iterate;
  loopsTurnAtMost(tiles);
  object.serve(tiling, request);
  requireEqual(watch.written, tiles, Check::IterateTileCount, "every tile is written once");
}

}  // namespace

OBLIGATION(iterateOutputs, "iterate.outputs", "The offsets and sizes of output tiles neither wrap nor overlap.") {
  checkTiles(~uint64_t{0});
}

OBLIGATION(iterateOutputsInRange, "iterate.outputs-in-range",
           "The same holds for blocks of fewer than 2^31 elements.") {
  byConstruction("singleCoreM * singleCoreN < 2^31");
  checkTiles(kInt32Max);
}

}  // namespace kfcheck::obligations
