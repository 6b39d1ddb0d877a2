#include "model/vector/register_lanes.h"

#include <algorithm>

namespace kfcheck::simd {

std::optional<LaneSet> lanesOfPattern(uint64_t pattern, size_t count) {
  constexpr uint64_t kEveryThird = 10;
  constexpr uint64_t kEveryFourth = 11;
  constexpr uint64_t kUnused = 14;
  const std::array<size_t, 16> leading{count, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, count / 2, count / 4, 0, 0};
  if (pattern >= leading.size() || pattern == kUnused) {
    return std::nullopt;
  }
  LaneSet lanes = firstLanes(std::min(count, leading[pattern]));
  if (pattern == kEveryThird || pattern == kEveryFourth) {
    for (size_t lane = 0; lane < count; lane += pattern == kEveryThird ? 3 : 4) {
      lanes.set(lane);
    }
  }
  return lanes;
}

LanePair interleave(const LanePair& sources) {
  LanePair results = sources;
  const size_t count = sources[0].count();
  for (size_t lane = 0; lane < 2 * count; ++lane) {
    results[lane / count].copyLane(lane % count, sources[lane % 2], lane / 2);
  }
  return results;
}

LanePair deinterleave(const LanePair& sources) {
  LanePair results = sources;
  const size_t count = sources[0].count();
  for (size_t lane = 0; lane < 2 * count; ++lane) {
    results[lane % 2].copyLane(lane / 2, sources[lane / count], lane % count);
  }
  return results;
}

Lanes packHalves(const Lanes& source, bool toUpperHalf) {
  const Lanes halves = source.as(integerOf(laneBits(source.type) / 2));
  const Lanes zeros{halves.type};
  return deinterleave(toUpperHalf ? LanePair{zeros, halves} : LanePair{halves, zeros})[0];
}

Lanes unpackHalf(const Lanes& source, bool fromUpperHalf) {
  Lanes result{integerOf(2 * laneBits(source.type))};
  const size_t first = fromUpperHalf ? result.count() : 0;
  for (size_t lane = 0; lane < result.count(); ++lane) {
    result.set(lane, static_cast<uint64_t>(source.integerAt(first + lane)), source.isDefined(first + lane));
  }
  return result;
}

Lanes squeeze(const Lanes& source, const Lanes& flags) {
  Lanes result{source.type};
  size_t kept = 0;
  for (size_t lane = 0; lane < source.count(); ++lane) {
    if (flags.bitsAt(lane) != 0) {
      result.set(kept++, source.bitsAt(lane), source.isDefined(lane) && flags.isDefined(lane));
    }
  }
  return result;
}

Lanes countFlagsBefore(DataType type, const Lanes& flags) {
  Lanes result{type};
  for (size_t lane = 1; lane < result.count(); ++lane) {
    result.set(lane, result.bitsAt(lane - 1) + flags.bitsAt(lane - 1),
               result.isDefined(lane - 1) && flags.isDefined(lane - 1));
  }
  return result;
}

Lanes permute(const Lanes& source, const Lanes& indices) {
  Lanes result{source.type};
  for (size_t lane = 0; lane < result.count(); ++lane) {
    result.copyLane(lane, source, indices.bitsAt(lane) % source.count());
  }
  result.dependOn(indices, result.count());
  return result;
}

Lanes ramp(DataType type, long double first, bool descends) {
  Lanes result{type};
  for (size_t step = 0; step < result.count(); ++step) {
    result.setBits(descends ? result.count() - 1 - step : step, encode(type, first + step));
  }
  return result;
}

LanePair multiplyWide(const LanePair& factors) {
  LanePair halves = factors;
  for (size_t lane = 0; lane < factors[0].count(); ++lane) {
    const auto product =
        static_cast<uint64_t>(factors[0].integerAt(lane)) * static_cast<uint64_t>(factors[1].integerAt(lane));
    const bool isDefined = factors[0].isDefined(lane) && factors[1].isDefined(lane);
    halves[0].set(lane, product, isDefined);
    halves[1].set(lane, product >> 32, isDefined);
  }
  return halves;
}

LanePair addWithCarry(const LanePair& terms, const Lanes& carries) {
  LanePair results{terms[0], Lanes{}};
  for (size_t lane = 0; lane < terms[0].count(); ++lane) {
    const uint64_t sum = terms[0].bitsAt(lane) + terms[1].bitsAt(lane) + carries.bitsAt(lane);
    const bool isDefined = terms[0].isDefined(lane) && terms[1].isDefined(lane) && carries.isDefined(lane);
    results[0].set(lane, sum, isDefined);
    results[1].set(lane, sum >> 32, isDefined);
  }
  return results;
}

Lanes convertPart(const Lanes& source, DataType type, const Lanes& predicate, size_t part, Conversion conversion) {
  const bool widens = laneBits(type) > laneBits(source.type);
  const DataType narrow = widens ? source.type : type;
  const DataType wide = widens ? type : source.type;
  const size_t places = laneBits(wide) / laneBits(narrow);
  // Lanes of four bits are placed in pairs.
  const DataType placed = integerOf(std::max<size_t>(8, laneBits(narrow)));
  const auto converted = [&](const Lanes& lanes, const Lanes& flags) {
    return select(flags, convert(lanes, type, laneCount(wide), conversion), Lanes{type});
  };
  if (!widens) {
    return spreadOut(converted(source, flagsOfLanes(predicate, wide)).as(placed), places, part).as(type);
  }
  const Lanes flags = takeEvery(predicate, places * laneBytes(placed), part * laneBytes(placed));
  return converted(takeEvery(source.as(placed), places, part).as(narrow),
                   laneBits(narrow) == 4 ? repeatEach(flags, 2) : flags);
}

Lanes reduceRegister(Reduction reduction, const Lanes& source, const Lanes& flags, size_t groupLanes, DataType type,
                     bool saturates) {
  const LaneSet selected = raisedIn(flags);
  Lanes result{type};
  for (size_t group = 0; group < source.count() / groupLanes; ++group) {
    const Reduced one = reduce(reduction, source, selected, group * groupLanes, groupLanes, saturates);
    result.set(group, encode(type, one.value), one.isDefined);
    if (reduction != Reduction::Sum && groupLanes == source.count()) {
      result.set(1, one.lane, one.isDefined);
    }
  }
  return result;
}

}  // namespace kfcheck::simd
