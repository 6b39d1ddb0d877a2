// Between UB and the registers of chip 3510. Whatever touches UB throws CubeFault.
#pragma once

#include <optional>

#include "model/vector/register_lanes.h"
#include "model/vector/selection.h"

namespace kfcheck::simd {

/// How a load or a store relates elements in UB to lanes.
struct Distribution {
  enum class Kind : uint8_t {
    /// Each element fills `factor` lanes.
    Repeated,
    /// One element for every `factor` lanes. A load makes the others zero.
    Spread,
    /// One lane for every second element.
    EverySecond,
    /// The elements alternate between two registers.
    Alternating,
    /// One block, in every block of the register.
    Block,
  };

  Kind kind;
  DataType element;
  size_t factor = 1;

  /// In UB.
  [[nodiscard]] size_t bytes() const;
};

/// By the compiler's numbers.
std::optional<Distribution> loadDistribution(uint64_t number);
std::optional<Distribution> storeDistribution(uint64_t number);

/// Only an alternating load gives a second register.
LanePair loadRegisters(CubeState& state, int64_t offset, Distribution distribution);
/// A store of the first element alone ignores the predicate, and so does an alternating one.
void storeRegisters(CubeState& state, int64_t offset, Distribution distribution, const LanePair& sources,
                    const Lanes& predicate);

/// The blocks with a selected lane. The others are zero.
Lanes loadBlocks(CubeState& state, const Operand& from, const Lanes& predicate);
void storeBlocks(CubeState& state, const Operand& to, const Lanes& source, const Lanes& predicate);

/// Indices count elements of the base, and lanes may be wider than those.
Lanes gatherLanes(CubeState& state, DataType type, const Operand& base, const Lanes& indices, const Lanes& predicate);
/// The first eight offsets count bytes.
Lanes gatherRegisterBlocks(CubeState& state, const Operand& base, const Lanes& offsets, const Lanes& predicate);
/// A source whose lanes are narrower than the indices has its elements at the start of those.
void scatterLanes(CubeState& state, const Operand& base, const Lanes& source, const Lanes& indices,
                  const Lanes& predicate);

}  // namespace kfcheck::simd
