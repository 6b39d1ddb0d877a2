#include "model/vector/sorting.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "model/vector/arithmetic.h"
#include "model/vector/convert.h"

namespace kfcheck::simd {
namespace {

constexpr int64_t kRecordBytes = 8;
constexpr size_t kGroupRecords = 32;

uint64_t mergeOnce(CubeState& state, DataType type, int64_t to, const SortedLists& lists, bool stopsWhenOneEnds) {
  ByteWindow ub(nullptr, nullptr);
  for (const SortedList& list : lists) {
    if (list.records > 0) {
      ub = openUb(state, type, runAt(list.offset, list.records * kRecordBytes), Use::Read, kRecordBytes);
    }
  }
  std::array<int64_t, 4> taken{};
  std::vector<Lanes> merged;
  const size_t perVector = kVectorBytes / kRecordBytes;
  size_t total = 0;
  for (bool goesOn = true; goesOn;) {
    std::optional<size_t> best;
    std::array<Lanes, 4> heads;
    for (size_t i = 0; i < lists.size(); ++i) {
      if (taken[i] < lists[i].records) {
        heads[i].type = type;
        readInto(heads[i], 0, ub, lists[i].offset + taken[i] * kRecordBytes, kRecordBytes);
        if (!best || beats(Reduction::Max, valueAt(heads[i], 0), valueAt(heads[*best], 0))) {
          best = i;
        }
      }
    }
    if (!best) {
      break;
    }
    merged.resize(total / perVector + 1, Lanes{DataType::Uint64});
    merged.back().copyLane(total++ % perVector, heads[*best].as(DataType::Uint64), 0);
    ++taken[*best];
    goesOn = !stopsWhenOneEnds || taken[*best] < lists[*best].records;
  }
  const size_t lastBytes = total * kRecordBytes - (merged.size() - 1) * kVectorBytes;
  const Stream result(state, {type, to}, {std::ssize(merged), kEveryByte, leadingBytes(lastBytes)}, Use::Write);
  for (size_t part = 0; part < merged.size(); ++part) {
    result.store(static_cast<int64_t>(part), merged[part]);
  }
  return static_cast<uint64_t>(taken[0] | taken[1] << 16 | taken[2] << 32 | taken[3] << 48);
}

}  // namespace

void sortGroups(CubeState& state, DataType type, int64_t to, int64_t scores, int64_t indices, int64_t repeats) {
  const auto groupsAt = [&](DataType element, int64_t offset) {
    const size_t bytes = kGroupRecords * laneBytes(element);
    return Stream(state, {element, offset, kBlockBytes, static_cast<int64_t>(bytes)}, {repeats, leadingBytes(bytes)},
                  Use::Read);
  };
  const Stream scoreGroups = groupsAt(type, scores);
  const Stream indexGroups = groupsAt(DataType::Uint32, indices);
  const Stream result(state, {type, to}, {repeats, kEveryByte}, Use::Write);
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const Lanes score = scoreGroups.load(repeat);
    const Lanes index = indexGroups.load(repeat);
    std::array<size_t, kGroupRecords> order{};
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](size_t left, size_t right) {
      return beats(Reduction::Max, valueAt(score, left), valueAt(score, right));
    });
    Lanes records{DataType::Uint32};
    for (size_t rank = 0; rank < kGroupRecords; ++rank) {
      records.set(2 * rank, score.bitsAt(order[rank]), score.isDefined(order[rank]));
      records.copyLane(2 * rank + 1, index, order[rank]);
    }
    result.store(repeat, records);
  }
}

uint64_t mergeLists(CubeState& state, DataType type, int64_t to, const SortedLists& lists, bool stopsWhenOneEnds,
                    int64_t repeats) {
  const int64_t bytes = (lists[0].records + lists[1].records + lists[2].records + lists[3].records) * kRecordBytes;
  uint64_t taken = 0;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    SortedLists moved = lists;
    for (SortedList& list : moved) {
      list.offset += repeat * bytes;
    }
    taken = mergeOnce(state, type, to + repeat * bytes, moved, stopsWhenOneEnds);
  }
  return taken;
}

}  // namespace kfcheck::simd
