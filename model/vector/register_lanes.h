// What the register instructions of chip 3510 do with lanes. A predicate has a flag for each byte of a register, and
// the flag of a lane's first byte is the lane's.
#pragma once

#include <optional>

#include "model/vector/arithmetic.h"
#include "model/vector/convert.h"

namespace kfcheck::simd {

inline Lanes flagsOfLanes(const Lanes& predicate, DataType type) { return takeEvery(predicate, laneBytes(type)); }
inline Lanes predicateOf(const Lanes& flags, DataType type) { return spreadOut(flags, laneBytes(type)); }

/// By the number of a pattern of pset, if there is one.
std::optional<LaneSet> lanesOfPattern(uint64_t pattern, size_t count);

using LanePair = std::array<Lanes, 2>;
LanePair interleave(const LanePair& sources);
/// The even lanes of both, and the odd lanes of both.
LanePair deinterleave(const LanePair& sources);

/// The low half of each lane, in one half of the result. The other is zero.
Lanes packHalves(const Lanes& source, bool toUpperHalf);
/// The lanes of one half, at twice the width.
Lanes unpackHalf(const Lanes& source, bool fromUpperHalf);

/// The lanes whose flags are raised, and then zeros.
Lanes squeeze(const Lanes& source, const Lanes& flags);
/// Each lane counts the flags that are raised before it.
Lanes countFlagsBefore(DataType type, const Lanes& flags);
/// Indices wrap round.
Lanes permute(const Lanes& source, const Lanes& indices);
/// The lowest value is `first`.
Lanes ramp(DataType type, long double first, bool descends);

/// Of lanes of 32 bits: the low halves of the products, and the high halves.
LanePair multiplyWide(const LanePair& factors);
/// Of lanes of 32 bits and flags: the sums, and flags for the carries out of them.
LanePair addWithCarry(const LanePair& terms, const Lanes& carries);

/// The narrower type has one lane for each of the wider, and `part` says which of the places in it that lane takes.
/// Lanes that the predicate leaves out, by their source, are zero, and so are the other places.
Lanes convertPart(const Lanes& source, DataType type, const Lanes& predicate, size_t part, Conversion conversion);

/// One result for each group of lanes, and then zeros. The extreme of a whole register is followed by its index.
Lanes reduceRegister(Reduction reduction, const Lanes& source, const Lanes& flags, size_t groupLanes, DataType type,
                     bool saturates);

}  // namespace kfcheck::simd
