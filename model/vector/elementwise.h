// The instructions of chip 2201 whose result has a lane or a bit for each lane of their sources. They throw CubeFault.
#pragma once

#include <variant>
#include <vector>

#include "model/vector/arithmetic.h"
#include "model/vector/convert.h"
#include "model/vector/selection.h"

namespace kfcheck::simd {

struct Scalar {
  DataType type{};
  uint64_t bits = 0;
};

using Source = std::variant<Operand, Scalar>;

/// Each repeat sees what the earlier ones stored.
void computeRepeats(CubeState& state, Operation operation, const Operand& to, std::span<const Source> sources,
                    const Selection& selection, bool saturates);

void convertRepeats(CubeState& state, const Operand& to, const Operand& from, const Selection& selection,
                    Conversion conversion);

/// From int32 to half.
void scaleToHalves(CubeState& state, const Operand& to, const Operand& from, const Selection& selection, float scale,
                   bool saturates);

/// A word has a scale, an offset and whether the result is signed. There is one for each lane of a block of int16.
using QuantisationWords = std::array<uint64_t, 16>;
/// Each block of the source fills one half of a block of the destination.
void quantiseToBytes(CubeState& state, const Operand& to, const Operand& from, const Selection& selection,
                     const QuantisationWords& words, bool toUpperHalves);

/// Stores one bit for each lane of every repeat, without gaps.
void compareRepeats(CubeState& state, Comparison comparison, int64_t to, const Operand& left, const Source& right,
                    int64_t repeats);
/// Returns the bits of the last repeat.
Lanes compareToRegister(CubeState& state, Comparison comparison, const Operand& left, const Operand& right,
                        const Selection& selection);

/// The same bits for every repeat, or the place in UB from which the repeats take theirs in turn.
using Choices = std::variant<Lanes, int64_t>;
void selectRepeats(CubeState& state, const Operand& to, const Choices& choices, const Operand& ifRaised,
                   const Source& otherwise, const Selection& selection);

}  // namespace kfcheck::simd
