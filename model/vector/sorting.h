// Sorting by descending score. A record is eight bytes: a half or a float, and from its fifth byte an index.
#pragma once

#include "model/vector/stream.h"

namespace kfcheck::simd {

/// Each repeat makes 32 sorted records of the next 32 scores and indices. Throws CubeFault.
void sortGroups(CubeState& state, DataType type, int64_t to, int64_t scores, int64_t indices, int64_t repeats);

struct SortedList {
  int64_t offset = 0;
  int64_t records = 0;
};
using SortedLists = std::array<SortedList, 4>;

/// Each repeat moves all operands on by the length of all lists. Returns how many records the last one took from each
/// list, in 16 bits each. Throws CubeFault.
uint64_t mergeLists(CubeState& state, DataType type, int64_t to, const SortedLists& lists, bool stopsWhenOneEnds,
                    int64_t repeats);

}  // namespace kfcheck::simd
