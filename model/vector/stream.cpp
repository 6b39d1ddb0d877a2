#include "model/vector/stream.h"

#include <algorithm>
#include <bit>

#include "model/cube/operand_checks.h"

namespace kfcheck::simd {
namespace {

/// The same bytes in fewer pieces, where pieces follow each other or coincide.
Walk simplified(Walk walk) {
  for (Stride* stride : {&walk.inner, &walk.outer}) {
    if (stride->bytes == walk.pieceBytes) {
      walk.pieceBytes *= stride->count;
      *stride = {};
    } else if (stride->bytes == 0 || stride->count == 1) {
      *stride = {};
    }
  }
  return walk;
}

/// Calls `visit(first, count)` for each run of consecutive bytes.
template <class Visit>
void forEachRun(BlockMask mask, Visit visit) {
  while (mask != 0) {
    const int first = std::countr_zero(mask);
    const int count = std::countr_one(mask >> first);
    visit(first, count);
    mask &= ~firstBytes(first + count);
  }
}

void markByte(Lanes& lanes, size_t at, bool isDefined) {
  BlockMask& mask = lanes.defined[at / kBytesPerBlock];
  const BlockMask bit = 1U << at % kBytesPerBlock;
  mask = isDefined ? mask | bit : mask & ~bit;
}

}  // namespace

ByteWindow openUb(CubeState& state, DataType type, const Walk& walk, Use use, int64_t alignment) {
  const CubeOperand ub = state.view(Space::Ub, type);
  requireAligned(ub.plusBytes(walk.origin), alignment);
  const ByteWindow window = checkedWindow(state, ub, walk.footprint());
  if (state.accesses != nullptr) {
    state.accesses->push_back({ub, simplified(walk), use});
  }
  return window;
}

Stream::Stream(CubeState& state, const Operand& operand, const ByteSelection& selection, Use use)
    : operand_(operand), selection_(selection) {
  if (selection.repeats == 0 || (selection.each == ByteSet{} && selection.last == ByteSet{})) {
    return;
  }
  requireAligned(state.view(Space::Ub, operand.type, operand.offset), operand.alignment);
  const int64_t alike = selection.each == selection.last ? selection.repeats : selection.repeats - 1;
  open(state, selection.each, 0, alike, use);
  open(state, selection.last, alike, selection.repeats - alike, use);
}

void Stream::open(CubeState& state, const ByteSet& bytes, int64_t firstRepeat, int64_t repeats, Use use) {
  for (size_t block = 0, next = 0; repeats > 0 && block < kVectorBlocks; block = next) {
    while (next < kVectorBlocks && bytes[next] == bytes[block]) {
      ++next;
    }
    const Stride blocks{static_cast<int64_t>(next - block), operand_.blockStride};
    forEachRun(bytes[block], [&](int first, int count) {
      const Walk walk{placeOf(firstRepeat, block) + first, {repeats, operand_.repeatStride}, blocks, count};
      ub_ = openUb(state, operand_.type, walk, use, 1);
    });
  }
}

const ByteSet& Stream::selectedIn(int64_t repeat) const {
  return repeat + 1 == selection_.repeats ? selection_.last : selection_.each;
}

int64_t Stream::placeOf(int64_t repeat, size_t block) const {
  return operand_.offset + repeat * operand_.repeatStride + static_cast<int64_t>(block) * operand_.blockStride;
}

Lanes Stream::load(int64_t repeat) const {
  Lanes lanes{operand_.type};
  const ByteSet& selected = selectedIn(repeat);
  for (size_t block = 0; block < kVectorBlocks; ++block) {
    const int64_t place = placeOf(repeat, block);
    if (selected[block] != 0 && place % kBlockBytes == 0) {
      std::memcpy(&lanes.bytes[block * kBytesPerBlock], ub_.data(place), kBytesPerBlock);
      lanes.defined[block] = ub_.mask(place) | ~selected[block];
      continue;
    }
    forEachRun(selected[block], [&](int first, int count) {
      readInto(lanes, block * kBytesPerBlock + static_cast<size_t>(first), ub_, place + first,
               static_cast<size_t>(count));
    });
  }
  return lanes;
}

void Stream::store(int64_t repeat, const Lanes& lanes) const {
  const ByteSet& selected = selectedIn(repeat);
  for (size_t block = 0; block < kVectorBlocks; ++block) {
    const int64_t place = placeOf(repeat, block);
    if (selected[block] == kWholeBlock && place % kBlockBytes == 0) {
      std::memcpy(ub_.data(place), &lanes.bytes[block * kBytesPerBlock], kBytesPerBlock);
      ub_.setMask(place, lanes.defined[block]);
      continue;
    }
    forEachRun(selected[block], [&](int first, int count) {
      writeFrom(lanes, block * kBytesPerBlock + static_cast<size_t>(first), ub_, place + first,
                static_cast<size_t>(count));
    });
  }
}

Lanes loadBytes(CubeState& state, DataType type, int64_t offset, size_t bytes, int64_t alignment) {
  return Stream(state, {.type = type, .offset = offset, .alignment = alignment}, {1, leadingBytes(bytes)}, Use::Read)
      .load();
}

void storeBytes(CubeState& state, int64_t offset, const Lanes& lanes, size_t bytes, int64_t alignment) {
  Stream(state, {.type = lanes.type, .offset = offset, .alignment = alignment}, {1, leadingBytes(bytes)}, Use::Write)
      .store(0, lanes);
}

ByteWindow openScattered(CubeState& state, DataType type, std::vector<int64_t> places, int64_t bytes, Use use) {
  std::sort(places.begin(), places.end());
  ByteWindow window(nullptr, nullptr);
  for (size_t first = 0, next = 0; first < places.size(); first = next) {
    int64_t end = places[first];
    for (; next < places.size() && places[next] <= end; ++next) {
      requireAligned(state.view(Space::Ub, type, places[next]), bytes);
      end = places[next] + bytes;
    }
    window = openUb(state, type, runAt(places[first], end - places[first]), use, bytes);
  }
  return window;
}

void readInto(Lanes& lanes, size_t at, const ByteWindow& ub, int64_t offset, size_t bytes) {
  std::memcpy(&lanes.bytes[at], ub.data(offset), bytes);
  for (size_t i = 0; i < bytes; ++i) {
    markByte(lanes, at + i, ub.isDefined(offset + static_cast<int64_t>(i)));
  }
}

void writeFrom(const Lanes& lanes, size_t at, const ByteWindow& ub, int64_t offset, size_t bytes) {
  std::memcpy(ub.data(offset), &lanes.bytes[at], bytes);
  ub.mark(offset, static_cast<int64_t>(bytes), true);
  for (size_t i = 0; lanes.defined != kEveryByte && i < bytes; ++i) {
    if ((lanes.defined[(at + i) / kBytesPerBlock] >> (at + i) % kBytesPerBlock & 1) == 0) {
      ub.mark(offset + static_cast<int64_t>(i), 1, false);
    }
  }
}

}  // namespace kfcheck::simd
