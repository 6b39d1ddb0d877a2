#include "model/matmul/cube_unit.h"

#include "model/cube/atomics.h"
#include "model/cube/operand_checks.h"
#include "model/matmul/operand_feed.h"

namespace kfcheck {
namespace {

/// The most rows, columns and values of k in one Mmad. They keep every field of every instruction in range.
constexpr int64_t kPanelSide = 1024;

/// A tile lies in L0C as panels of rows, one after the other, each in the accumulator's Nz.
int64_t sumsOffset(Tile tile, int64_t panelRow, int64_t column) {
  const int64_t rows = roundUp(std::min(kPanelSide, tile.height - panelRow), kFractalSide);
  return (panelRow * roundUp(tile.width, kFractalSide) + column * rows) * kSumBytes;
}

void requireRoomForSums(CubeState& state, Tile tile) {
  const int64_t sums = cappedProduct(roundUp(tile.height, kFractalSide), roundUp(tile.width, kFractalSide));
  openOperand(state, state.view(Space::L0c, DataType::Float), Footprint{0, sums * kSumBytes});
}

/// Makes each column of a converted tile a row of its transfer.
void turnIntoColumns(Transfer& transfer, const Destination& destination, Tile tile) {
  const auto bytes = static_cast<int64_t>(bytesOf(destination.type, 1));
  std::vector<std::byte> columns(transfer.data.size());
  for (int64_t row = 0; row < tile.height; ++row) {
    for (int64_t column = 0; column < tile.width; ++column) {
      std::copy_n(transfer.data.begin() + (row * tile.width + column) * bytes, bytes,
                  columns.begin() + (column * tile.height + row) * bytes);
    }
  }
  transfer.data = std::move(columns);
  transfer.rows = static_cast<uint64_t>(tile.width);
  transfer.pitch = bytesOf(destination.type, destination.storage.blockPitch);
}

/// Equal places in a buffer, which the steps along K take in turn.
struct Slots {
  int64_t origin = 0;
  int64_t count = 1;
  int64_t bytes = 0;

  [[nodiscard]] int64_t at(int64_t step) const { return origin + step % count * bytes; }
  [[nodiscard]] int64_t end() const { return origin + cappedProduct(count, bytes); }
};

}  // namespace

struct CubeUnit::Steps {
  int64_t depth = 0;
  int64_t panelWidth = 0;
  Slots l1A, l1B, l0A, l0B;
};

// A tiling that overfills a buffer is followed to the letter, so that the instruction which leaves the buffer is
// refused. For any other, the buffering changes no value: each step then takes as much of K as L0A and L0B hold.
CubeUnit::Steps CubeUnit::planSteps(const TileProduct& product, const Tiling& tiling) const {
  const ElementType type = product.a.type;
  const ChipProfile& chip = core_.machine().chip();
  const int64_t baseK = tiling.baseK > 0 ? tiling.baseK : kFractalSide;
  const auto slots = [&](int64_t origin, int64_t count, int64_t extent) {
    return Slots{origin, std::max<int64_t>(count, 1),
                 static_cast<int64_t>(bytesOf(type, cappedProduct(extent, baseK)))};
  };
  // An operand that the caller has put in L1 needs no room there.
  const auto held = [&](const Source& source, int32_t depth) {
    return core_.machine().map().l1.contains(source.origin) ? 1 : depth;
  };
  Steps steps{.depth = baseK,
              .panelWidth = kPanelSide,
              .l1A = slots(0, held(product.a, tiling.depthA1), tiling.baseM),
              .l0A = slots(0, piecesInL0(tiling), tiling.baseM),
              .l0B = slots(0, piecesInL0(tiling), tiling.baseN)};
  steps.l1B = slots(steps.l1A.end(), held(product.b, tiling.depthB1), tiling.baseN);
  const int64_t side = OperandFeed::squareSide(type);
  const int64_t unit = std::max(side, OperandFeed::depthUnit(product.a));
  const auto padded = [&](int64_t extent, int64_t depth) {
    return byteCount(dataTypeOf(type), cappedProduct(roundUp(extent, side), roundUp(depth, unit)));
  };

  const auto fits = [](int64_t bytes, uint64_t room) { return static_cast<uint64_t>(bytes) <= room; };
  if (product.bias != nullptr && bytesOf(product.bias->type, product.tile.width) <= chip.biasTableBytes) {
    // A 16-bit bias doubles on its way to the table.
    steps.panelWidth = static_cast<int64_t>(chip.biasTableBytes) / kSumBytes;
  }
  if (!fits(steps.l0A.end(), chip.l0aBytes) || !fits(steps.l0B.end(), chip.l0bBytes) ||
      !fits(steps.l1B.end(), chip.l1Bytes)) {
    for (Slots* place : {&steps.l1A, &steps.l1B, &steps.l0A, &steps.l0B}) {
      place->bytes = roundUp(place->bytes, kFractalBytes);
    }
    steps.l1B.origin =
        roundUp(std::max(steps.l1A.end(), padded(product.tile.height, std::min(baseK, product.depth))), kFractalBytes);
    return steps;
  }
  const int64_t widest = std::min(kPanelSide, std::max(product.tile.height, product.tile.width));
  const int64_t depth = std::min(kPanelSide, static_cast<int64_t>(chip.l0aBytes) / padded(widest, unit) * unit);
  const int64_t aBytes = padded(std::min(kPanelSide, product.tile.height), std::min(depth, product.depth));
  return {depth, steps.panelWidth, {}, {aBytes}, {}, {}};
}

void CubeUnit::multiply(const TileProduct& product, const Tiling& tiling) {
  if (product.accumulate && tileDropped_) {
    return;
  }
  const Tile tile = product.tile;
  tileDropped_ = false;
  try {
    requireRoomForSums(state_, tile);
    const CubeOperand b = state_.view(Space::L0b, dataTypeOf(product.b.type));
    requireType(state_, b, multiplies(product.a.type, product.b.type) && b.bits() <= 32, "a product with this A");
    const Steps steps = planSteps(product, tiling);
    for (int64_t row = 0; row < tile.height; row += kPanelSide) {
      for (int64_t column = 0; column < tile.width; column += steps.panelWidth) {
        const Tile panel{tile.row + row, tile.column + column, std::min(kPanelSide, tile.height - row),
                         std::min(steps.panelWidth, tile.width - column)};
        multiplyPanel(product, steps, panel, sumsOffset(tile, row, column));
      }
    }
  } catch (const CubeFault& fault) {
    tileDropped_ = true;
    faulted(fault);
  }
}

void CubeUnit::multiplyPanel(const TileProduct& product, const Steps& steps, Tile panel, int64_t offset) {
  const DataType accumulator = accumulatorOf(dataTypeOf(product.a.type));

  OperandFeed a(state_, inputs_, product.a, Space::L0a);

  if (product.bias != nullptr) {
    loadBias(*product.bias, panel, accumulator);
  }
  for (int64_t step = 0, k = 0; k < product.depth; ++step, k += steps.depth) {
    const int64_t depth = std::min(steps.depth, product.depth - k);
    const OperandPiece rows{panel.row, panel.height, product.firstK + k, depth};
    const OperandPiece columns{panel.column, panel.width, product.firstK + k, depth};
    const MmadOperands operands{.c = state_.view(Space::L0c, accumulator, offset),
                                .a = a.load(rows, steps.l1A.at(step), steps.l0A.at(step)),
                                .b = loadB(product.b, columns, steps.l1B.at(step), steps.l0B.at(step)),
                                .scaled = product.a.scales && product.b.scales};
    if (operands.scaled) {
      a.loadScalesOf(rows, operands.a);
      OperandFeed(state_, inputs_, product.b, Space::L0b).loadScalesOf(columns, operands.b);
    }
    const bool fromBias = step == 0 && product.bias != nullptr;
    mmad(state_, operands,
         {.m = panel.height,
          .n = panel.width,
          .k = roundUp(depth, OperandFeed::depthUnit(product.a)),
          .cmatrixInitVal = step == 0 && !fromBias && !product.accumulate ? 1 : 0,
          .cmatrixSource = fromBias ? 1 : 0,
          .kDirectionAlign = a.padsDepth() ? 1 : 0,
          .disableGemv = operands.scaled ? 1 : 0});
  }
}

// Tiles down a column share their piece of B. It stays in L0B for as long as nothing writes to its memory.
CubeOperand CubeUnit::loadB(const Source& source, OperandPiece piece, int64_t l1Offset, int64_t l0Offset) {
  const Storage& storage = source.storage;
  const LoadKey key{static_cast<int64_t>(source.type),
                    source.transposed ? 1 : 0,
                    OperandFeed::depthUnit(source),
                    storage.rowPitch,
                    storage.blockColumns,
                    storage.blockPitch,
                    piece.first,
                    piece.extent,
                    piece.firstK,
                    piece.depth,
                    l1Offset,
                    l0Offset};
  const int64_t lastColumn = piece.first + piece.extent - 1;
  const int64_t lastK = piece.firstK + piece.depth - 1;
  const int64_t last = source.transposed ? storage.at(lastColumn, lastK) : storage.at(lastK, lastColumn);
  const Range range{source.origin, bytesOf(source.type, last + 1)};
  Memory& memory = core_.machine().memory();
  const bool inMemory = source.copy.empty() && !source.scalar;
  if (!inMemory || inL0b_ != key || !memory.isUnchangedSinceWatched(range)) {
    inL0b_.reset();
    OperandFeed(state_, inputs_, source, Space::L0b).load(piece, l1Offset, l0Offset);
    inL0b_ = inMemory ? std::optional(key) : std::nullopt;
    memory.watch(range);
  }
  return state_.view(Space::L0b, dataTypeOf(source.type), l0Offset);
}

void CubeUnit::loadBias(const Source& bias, Tile panel, DataType accumulator) {
  const CubeOperand l1 = state_.view(Space::L1, dataTypeOf(bias.type));
  OperandFeed(state_, inputs_, bias, Space::L0a).stage({0, panel.column, 1, panel.width}, l1, 1);
  dataCopy(state_, state_.view(Space::BiasTable, accumulator), l1, panel.width);
}

void CubeUnit::output(const Destination& destination, ElementType accumulator, Tile tile) {
  if (tileDropped_) {
    return;
  }
  // NZ goes out one column block at a time, and a short block is written whole.
  const Storage& storage = destination.storage;
  const int64_t stripe = storage.isNz() && !storage.isColumnMajor() ? storage.blockColumns : tile.width;
  std::vector<Transfer> transfers;
  try {
    requireRoomForSums(state_, tile);
    for (int64_t first = 0; first < tile.width; first += stripe) {
      transfers.push_back(convertStripe(destination, dataTypeOf(accumulator), tile, first, stripe));
    }
  } catch (const CubeFault& fault) {
    return faulted(fault);
  }
  for (Transfer& transfer : transfers) {
    if (storage.isColumnMajor()) {
      turnIntoColumns(transfer, destination, tile);
    }
    core_.issue(PipeId::Fix, std::move(transfer));
  }
}

Transfer CubeUnit::convertStripe(const Destination& destination, DataType accumulator, Tile tile, int64_t first,
                                 int64_t stripe) {
  const DataType type = dataTypeOf(destination.type);
  Transfer transfer{.destination = destination.origin + bytesOf(destination.type, destination.storage.at(0, first)),
                    .data = std::vector<std::byte>(bytesOf(destination.type, tile.height * stripe)),
                    .rows = static_cast<uint64_t>(tile.height),
                    .pitch = bytesOf(destination.type, destination.storage.rowPitch),
                    .combine = combinerFor(destination.atomic, type)};
  const Quantiser quantiser = destination.quantiser.value_or(Quantiser{});
  Buffer out(transfer.data);
  Buffer words(quantiser.vector
                   ? core_.machine().memory().backdoor({*quantiser.vector + bytesOf(ElementType::Uint64, tile.column),
                                                        bytesOf(ElementType::Uint64, tile.width)})
                   : std::span<std::byte>());
  const int64_t end = std::min(first + stripe, tile.width);
  for (int64_t row = 0; row < tile.height; row += kPanelSide) {
    for (int64_t column = first; column < end; column += kPanelSide) {
      const CubeOperand vector = CubeOperand::at(words, DataType::Uint64, byteCount(DataType::Uint64, column));
      fixpipe(state_, CubeOperand::at(out, type, byteCount(type, row * stripe + column - first)),
              state_.view(Space::L0c, accumulator, sumsOffset(tile, row, column)),
              {.m = std::min(kPanelSide, tile.height - row),
               .n = std::min(kPanelSide, end - column),
               .dstStride = stripe,
               .deqScalar = static_cast<int64_t>(quantiser.scalar)},
              quantiser.vector ? std::optional(vector) : std::nullopt);
    }
  }
  return transfer;
}

}  // namespace kfcheck
