#include "model/vector/moves.h"

#include <algorithm>
#include <optional>

#include "model/vector/elementwise.h"

namespace kfcheck::simd {
namespace {

constexpr auto kBlocksPerRepeat = static_cast<int64_t>(kVectorBlocks);

Operand advanced(Operand operand, int64_t bytes) {
  operand.offset += bytes;
  return operand;
}

/// One repeat of more than eight blocks, as several.
Operand longRepeat(Operand operand, int64_t repeat) {
  operand.offset += repeat * operand.repeatStride;
  operand.repeatStride = kBlocksPerRepeat * operand.blockStride;
  return operand;
}

/// Each lane of the destination is a piece of so many bytes.
void gatherPieces(CubeState& state, const Operand& to, size_t pieceBytes, int64_t base, int64_t offsets,
                  const Selection& selection) {
  const auto perRepeat = static_cast<int64_t>(selection.width * sizeof(uint32_t));
  const size_t perVector = laneCount(DataType::Uint32);
  std::vector<int64_t> places;
  // The offsets of one repeat may fill two vectors.
  std::vector<Stream> parts;
  for (size_t first = 0; first < selection.width; first += perVector) {
    const Selection part{selection.repeats, perVector, selection.each >> first & firstLanes(perVector),
                         selection.last >> first & firstLanes(perVector)};
    const Operand operand{DataType::Uint32, offsets + static_cast<int64_t>(first * sizeof(uint32_t)), kBlockBytes,
                          perRepeat};
    parts.push_back(part.open(state, operand, Use::Read));
  }
  std::vector<bool> isPlaceDefined;
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    Lanes loaded;
    for (size_t lane = 0; lane < selection.width; ++lane) {
      if (lane % perVector == 0) {
        loaded = parts[lane / perVector].load(repeat);
      }
      if (selection.in(repeat)[lane]) {
        places.push_back(static_cast<uint32_t>(base + loaded.integerAt(lane % perVector)));
        isPlaceDefined.push_back(loaded.isDefined(lane % perVector));
      }
    }
  }
  const ByteWindow ub = openScattered(state, to.type, places, static_cast<int64_t>(pieceBytes), Use::Read);
  const Stream result(state, to, selection.bytes(8 * pieceBytes), Use::Write);
  size_t next = 0;
  for (int64_t repeat = 0; repeat < selection.repeats; ++repeat) {
    Lanes gathered;
    for (size_t lane = 0; lane < selection.width; ++lane) {
      if (selection.in(repeat)[lane]) {
        readInto(gathered, lane * pieceBytes, ub, places[next], pieceBytes);
        for (size_t byte = 0; !isPlaceDefined[next] && byte < pieceBytes; ++byte) {
          gathered.setDefined(lane * pieceBytes + byte, false);
        }
        ++next;
      }
    }
    result.store(repeat, gathered);
  }
}

LaneSet lanesOf(EveryNth pattern) {
  LaneSet lanes;
  for (size_t lane = pattern.first; lane < lanes.size(); lane += pattern.step) {
    lanes.set(lane);
  }
  return lanes;
}

ByteWindow openBlocks(CubeState& state, DataType type, const BlockList& list, int64_t repeats, Use use) {
  const int64_t bytes = laneBytes(type) == 1 ? kBlockBytes / 2 : kBlockBytes;
  ByteWindow ub(nullptr, nullptr);
  for (const int64_t offset : list.offsets) {
    const Walk walk{offset + (list.upperHalves ? bytes : 0), {repeats, list.repeatStride}, {}, bytes};
    ub = openUb(state, type, walk, use, bytes);
  }
  return ub;
}

}  // namespace

void copyRepeats(CubeState& state, const Operand& to, const Operand& from, const VectorMask& mask, int64_t repeats) {
  const size_t width = laneCount(to.type);
  const auto copy = [&](const Operand& target, const Source& source, const Selection& selection) {
    computeRepeats(state, Operation::Copy, target, {&source, 1}, selection, false);
  };
  if (!mask.counts) {
    return copy(to, from, mask.select(repeats, width));
  }
  const Selection parts = Selection::counting(mask.count(), width);
  for (int64_t part = 0; repeats > 0 && part < parts.repeats; ++part) {
    copy(advanced(to, part * kBlocksPerRepeat * to.blockStride),
         advanced(from, part * kBlocksPerRepeat * from.blockStride), {repeats, width, parts.in(part)});
  }
}

void broadcastToBlocks(CubeState& state, const Operand& to, int64_t from, int64_t repeats) {
  const size_t bytes = kVectorBlocks * laneBytes(to.type);
  const Stream source(state, {to.type, from, kBlockBytes, static_cast<int64_t>(bytes)}, {repeats, leadingBytes(bytes)},
                      Use::Read);
  const Stream result(state, to, {repeats, kEveryByte}, Use::Write);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    result.store(repeat, repeatEach(source.load(repeat), laneCount(to.type) / kVectorBlocks));
  }
}

void gatherElements(CubeState& state, const Operand& to, int64_t base, int64_t offsets, const Selection& selection) {
  gatherPieces(state, to, laneBytes(to.type), base, offsets, selection);
}

void gatherBlocks(CubeState& state, const Operand& to, int64_t base, int64_t offsets, int64_t repeats) {
  gatherPieces(state, to, kBytesPerBlock, base, offsets, {repeats, kVectorBlocks, firstLanes(kVectorBlocks)});
}

int64_t compress(CubeState& state, int64_t to, const Operand& from, const KeptElements& kept, int64_t count,
                 int64_t repeats) {
  const size_t width = laneCount(from.type);
  const Selection parts = Selection::counting(count, width);
  const auto* pattern = std::get_if<EveryNth>(&kept);
  const Lanes patternFlags = pattern != nullptr ? flagsOf(lanesOf(*pattern)) : Lanes{};
  std::vector<Lanes> packed;
  size_t total = 0;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const Stream source = parts.open(state, longRepeat(from, repeat), Use::Read);
    std::optional<Stream> bits;
    if (pattern == nullptr) {
      Operand stored = longRepeat(std::get<Operand>(kept), repeat);
      stored.repeatStride = static_cast<int64_t>(width / 8);
      bits.emplace(state, stored, parts.bytes(1), Use::Read);
    }
    for (int64_t part = 0; part < parts.repeats; ++part) {
      const Lanes values = source.load(part);
      const Lanes flags = bits ? unpackFlags(bits->load(part), width) : patternFlags;
      for (size_t lane = 0; lane < width; ++lane) {
        if (parts.in(part)[lane] && flags.bitsAt(lane) != 0) {
          packed.resize(total / width + 1, Lanes{from.type});
          packed.back().set(total++ % width, values.bitsAt(lane), values.isDefined(lane) && flags.isDefined(lane));
        }
      }
    }
  }
  const Selection results = Selection::counting(static_cast<int64_t>(total), width);
  const Stream result = results.open(state, {from.type, to}, Use::Write);
  for (size_t part = 0; part < packed.size(); ++part) {
    result.store(static_cast<int64_t>(part), packed[part]);
  }
  return static_cast<int64_t>(total);
}

BlockList BlockList::consecutive(int64_t offset) {
  BlockList list;
  for (int64_t& block : list.offsets) {
    block = offset;
    offset += kBlockBytes;
  }
  return list;
}

void transposeBlocks(CubeState& state, DataType type, const BlockList& to, const BlockList& from, int64_t repeats) {
  if (repeats == 0) {
    return;
  }
  openBlocks(state, type, from, repeats, Use::Read);
  const ByteWindow ub = openBlocks(state, type, to, repeats, Use::Write);
  const size_t rows = from.offsets.size();
  const size_t rowBytes = laneBytes(type) == 1 ? kBytesPerBlock / 2 : kBytesPerBlock;
  const size_t columns = rowBytes / laneBytes(type);
  const size_t width = laneCount(type);
  const auto placeOf = [&](const BlockList& list, size_t row, int64_t repeat) {
    return list.offsets[row] + repeat * list.repeatStride + (list.upperHalves ? kBlockBytes / 2 : 0);
  };
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    std::array<Lanes, 2> matrix{Lanes{type}, Lanes{type}};
    std::array<Lanes, 2> transposed = matrix;
    for (size_t row = 0; row < rows; ++row) {
      readInto(matrix[row * rowBytes / kVectorBytes], row * rowBytes % kVectorBytes, ub, placeOf(from, row, repeat),
               rowBytes);
    }
    for (size_t element = 0; element < rows * columns; ++element) {
      const size_t source = element % rows * columns + element / rows;
      transposed[element / width].copyLane(element % width, matrix[source / width], source % width);
    }
    for (size_t row = 0; row < rows; ++row) {
      writeFrom(transposed[row * rowBytes / kVectorBytes], row * rowBytes % kVectorBytes, ub, placeOf(to, row, repeat),
                rowBytes);
    }
  }
}

}  // namespace kfcheck::simd
