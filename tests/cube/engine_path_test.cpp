// The engine's tiles through the instructions, for every way that an operand can be stored.
#include <random>

#include "model/matmul/cube_unit.h"
#include "tests/cube/cube_fixture.h"

namespace kfcheck {
namespace {

class NoScheduler : public Scheduler {
  void yield(CoreId /*core*/) override {}
};

/// A cube unit on a machine of its own.
class UnitBench {
 public:
  explicit UnitBench(Chip chip)
      : memory_(std::span(storage().bytes), storage().lines),
        machine_({.chip = chip}, memory_, {.tensors = memory_.range()}, scheduler_),
        unit_(machine_.core(CoreId::Aic)) {
    unit_.faulted.connect<&UnitBench::onFault>(this);
  }

  /// A logical matrix of small integers.
  Source input(ElementType type, int64_t rows, int64_t columns, bool transposed, bool nz) {
    const StoredExtent stored = transposed ? StoredExtent{columns, rows} : StoredExtent{rows, columns};
    const Source source{type, memory_.range().begin + used_,
                        storageOf({.element = type, .format = nz ? Format::Nz : Format::Nd}, stored), transposed};
    const uint64_t bytes =
        roundUp<uint64_t>(bytesOf(type, roundUp<int64_t>(rows, 64) * roundUp<int64_t>(columns, 64)), 64);
    const std::span<std::byte> tensor = memory_.backdoor({source.origin, bytes});
    for (int64_t i = 0; i < rows * columns; ++i) {
      storeBits(tensor, type, indexOf(source, i / columns, i % columns),
                encode(type, valueAt(source, i / columns, i % columns)));
    }
    used_ += bytes;
    return source;
  }

  void expectProduct(const TileProduct& product, const Tiling& tiling) {
    unit_.multiply(product, tiling);
    const Tile tile = product.tile;
    const ElementType sums = isFloating(product.a.type) ? ElementType::Float : ElementType::Int32;
    unit_.output({sums, memory_.range().begin, Storage::rowMajor(tile.width)}, sums, tile);
    ASSERT_EQ(fault, "");
    const auto transfer = std::get<Transfer>(machine_.core(CoreId::Aic).pipe(PipeId::Fix).pop());
    for (int64_t i = 0; i < tile.height * tile.width; ++i) {
      const int64_t column = tile.column + i % tile.width;
      double sum = product.bias != nullptr ? valueAt(*product.bias, 0, column) : 0;
      for (int64_t k = 0; k < product.depth; ++k) {
        sum += valueAt(product.a, tile.row + i / tile.width, k) * valueAt(product.b, k, column);
      }
      ASSERT_EQ(valueOf(sums, loadBits(transfer.data, sums, i)), sum) << "element " << i;
    }
  }

  /// A core writes zeros over the start of an input.
  void clear(const Source& source, size_t bytes) { memory_.write(source.origin, std::vector<std::byte>(bytes), {}); }
  std::vector<std::byte> sumsOf(const TileProduct& product) {
    unit_.multiply(product, {.baseM = 16, .baseN = 16, .baseK = 16});
    unit_.output({ElementType::Float, memory_.range().begin, Storage::rowMajor(16)}, ElementType::Float, product.tile);
    return std::get<Transfer>(machine_.core(CoreId::Aic).pipe(PipeId::Fix).pop()).data;
  }

  CubeUnit& unit() { return unit_; }

  std::string fault;

 private:
  static constexpr size_t kBytes = 4 << 20;
  struct Storage4M {
    alignas(kCacheLineBytes) std::array<std::byte, kBytes> bytes;
    std::array<Memory::LineState, kBytes / kCacheLineBytes> lines;
  };

  static Storage4M& storage() {
    static Storage4M all;
    return all;
  }
  static int64_t indexOf(const Source& source, int64_t row, int64_t column) {
    return source.transposed ? source.storage.at(column, row) : source.storage.at(row, column);
  }
  [[nodiscard]] double valueAt(const Source& source, int64_t row, int64_t column) const {
    const auto place = static_cast<uint64_t>(row * 8191 + column);
    return static_cast<double>(scramble(place + 131 * (source.origin - memory_.range().begin)) % 15) - 7;
  }
  void onFault(const CubeFault& refusal) { fault = refusal.what(); }

  NoScheduler scheduler_;
  Memory memory_;
  Machine machine_;
  CubeUnit unit_;
  uint64_t used_ = 0;
};

Tiling baseShape(int32_t m, int32_t n, int32_t k) {
  return {.baseM = m, .baseN = n, .baseK = k, .dbL0A = 1, .dbL0B = 1};
}

TEST(EnginePath, MultipliesEveryStoredFormAtAnyPlace) {
  std::mt19937_64 random(1);
  const auto upTo = [&](int64_t most) { return static_cast<int64_t>(random() % static_cast<uint64_t>(most)) + 1; };
  for (int round = 0; round < 1500 && !HasFailure(); ++round) {
    const ElementType type = std::array{ElementType::Half, ElementType::Bfloat16, ElementType::Float, ElementType::Int8,
                                        ElementType::Int4}[random() % 5];
    const Chip chip = type == ElementType::Int4 || upTo(2) == 1 ? Chip::Ascend2201 : Chip::Ascend3510;
    const int64_t unit = upTo(4) == 1 ? 1 : 16;
    const Tile tile{(upTo(3) - 1) * unit, (upTo(3) - 1) * unit, upTo(5) == 1 ? 1 : upTo(50), upTo(70)};
    const int64_t depth = upTo(round % 50 == 0 ? 1200 : 80);
    UnitBench bench(chip);
    const Source a =
        bench.input(type, tile.row + tile.height, depth, type != ElementType::Int4 && upTo(2) == 1, upTo(2) == 1);
    const Source b = bench.input(type, depth, tile.column + tile.width + upTo(3) - 1, upTo(2) == 1, upTo(2) == 1);
    const ElementType floats = upTo(2) == 1 ? ElementType::Half : ElementType::Float;
    const Source bias = bench.input(isFloating(type) ? floats : ElementType::Int32, 1, 128, false, false);
    SCOPED_TRACE(testing::Message() << "round " << round << " on " << profile(chip).name << ", "
                                    << name(dataTypeOf(type)));
    bench.expectProduct({a, b, upTo(2) == 1 ? &bias : nullptr, tile, depth, false}, baseShape(64, 80, 16));
  }
}

TEST(EnginePath, ValidTilingsFitAlthoughTheirPiecesArePadded) {
  for (const Chip chip : {Chip::Ascend2201, Chip::Ascend3510}) {
    const int32_t longest = static_cast<int32_t>(profile(chip).l0cBytes / 64);
    for (const Tiling& tiling :
         {baseShape(longest, 16, 16), baseShape(16, longest, 16), baseShape(16, 48, 1360), baseShape(1360, 16, 48)}) {
      for (const bool transposed : {false, true}) {
        UnitBench bench(chip);
        const Source a = bench.input(ElementType::Int8, tiling.baseM, tiling.baseK, transposed, false);
        const Source b = bench.input(ElementType::Int8, tiling.baseK, tiling.baseN, transposed, false);
        bench.expectProduct({a, b, nullptr, {0, 0, tiling.baseM, tiling.baseN}, tiling.baseK, false}, tiling);
      }
    }
  }
}

TEST(EnginePath, AChangeToBIsSeenByTheNextTile) {
  UnitBench bench(Chip::Ascend3510);
  const Source a = bench.input(ElementType::Half, 16, 16, false, false);
  const Source b = bench.input(ElementType::Half, 16, 16, false, false);
  const TileProduct product{a, b, nullptr, {0, 0, 16, 16}, 16, false};
  const std::vector<std::byte> zeros(1024);
  EXPECT_NE(bench.sumsOf(product), zeros);
  bench.clear(b, 512);
  EXPECT_EQ(bench.sumsOf(product), zeros);
}

TEST(EnginePath, AHalfBiasMayFillTheTable) {
  UnitBench bench(Chip::Ascend2201);
  const Source a = bench.input(ElementType::Half, 32, 16, false, false);
  const Source b = bench.input(ElementType::Half, 16, 512, false, false);
  const Source bias = bench.input(ElementType::Half, 1, 512, false, false);
  bench.expectProduct({a, b, &bias, {0, 0, 32, 512}, 16, false}, baseShape(32, 512, 16));
}

TEST(EnginePath, AnOverfullBufferRefusesTheTile) {
  const auto faultWith = [](Tiling tiling) {
    UnitBench bench(Chip::Ascend2201);
    const Source a = bench.input(ElementType::Half, tiling.baseM, 512, false, false);
    const Source b = bench.input(ElementType::Half, 512, tiling.baseN, false, false);
    bench.unit().multiply({a, b, nullptr, {0, 0, tiling.baseM, tiling.baseN}, 512, false}, tiling);
    return bench.fault;
  };
  EXPECT_EQ(faultWith(baseShape(128, 128, 256)), "");
  EXPECT_EQ(faultWith(baseShape(16, 16, 0)), "");
  EXPECT_THAT(faultWith(baseShape(144, 16, 256)), testing::HasSubstr("of L0A"));
  EXPECT_THAT(faultWith({.baseM = 16, .baseN = 128, .baseK = 256, .dbL0A = 2, .dbL0B = 2}),
              testing::HasSubstr("of L0B"));
  EXPECT_THAT(faultWith(baseShape(256, 144, 16)), testing::HasSubstr("of L0C"));
  EXPECT_THAT(faultWith({.baseM = 128, .baseN = 16, .baseK = 256, .depthA1 = 8, .dbL0A = 1, .dbL0B = 1}),
              testing::HasSubstr("of L1"));
}

}  // namespace
}  // namespace kfcheck
