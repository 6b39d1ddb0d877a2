#include "model/vector/lanes.h"

#include <algorithm>
#include <bit>

namespace kfcheck::simd {
namespace {

struct BytePlace {
  size_t block;
  BlockMask mask;
};

BytePlace placeOf(size_t lane, size_t bits) {
  const size_t byte = lane * bits / 8;
  return {byte / kBytesPerBlock, firstBytes(static_cast<int64_t>((bits + 7) / 8)) << byte % kBytesPerBlock};
}

template <class Stored>
uint64_t storedAt(const Lanes& lanes, size_t lane) {
  Stored value = 0;
  std::memcpy(&value, &lanes.bytes[lane * sizeof value], sizeof value);
  return value;
}

template <class Stored>
void storeAt(Lanes& lanes, size_t lane, uint64_t bits) {
  const auto value = static_cast<Stored>(bits);
  std::memcpy(&lanes.bytes[lane * sizeof value], &value, sizeof value);
}

struct LaneMove {
  size_t to;
  size_t from;
};

/// Into a vector that is wholly defined. Nearly always the source is too, and then only bytes need to move.
template <class MoveAt>
void copyLanes(Lanes& result, const Lanes& source, size_t count, MoveAt moveAt) {
  const auto copyAs = [&](auto stored) {
    for (size_t i = 0; i < count; ++i) {
      const LaneMove move = moveAt(i);
      storeAt<decltype(stored)>(result, move.to, storedAt<decltype(stored)>(source, move.from));
    }
  };
  switch (source.defined == kEveryByte ? laneBits(source.type) : 0) {
    case 8:
      return copyAs(uint8_t{});
    case 16:
      return copyAs(uint16_t{});
    case 32:
      return copyAs(uint32_t{});
    default:
      for (size_t i = 0; i < count; ++i) {
        result.copyLane(moveAt(i).to, source, moveAt(i).from);
      }
  }
}

}  // namespace

LaneSet firstLanes(size_t count) { return ~LaneSet() >> (kVectorBytes - std::min(count, kVectorBytes)); }

ByteSet leadingBytes(size_t count) {
  ByteSet bytes{};
  for (size_t block = 0; block < kVectorBlocks && block * kBytesPerBlock < count; ++block) {
    bytes[block] = firstBytes(static_cast<int64_t>(count - block * kBytesPerBlock));
  }
  return bytes;
}

ByteSet bytesOf(const LaneSet& lanes, size_t bits) {
  if (const size_t count = lanes.count(); lanes == firstLanes(count)) {
    return leadingBytes((count * bits + 7) / 8);
  }
  ByteSet bytes{};
  for (size_t lane = 0; lane < std::min(kVectorBytes, 8 * kVectorBytes / bits); ++lane) {
    if (lanes[lane]) {
      const BytePlace place = placeOf(lane, bits);
      bytes[place.block] |= place.mask;
    }
  }
  return bytes;
}

Lanes Lanes::filled(DataType type, uint64_t bits) {
  Lanes lanes{type};
  for (size_t lane = 0; lane < 64 / laneBits(type); ++lane) {
    lanes.setBits(lane, bits);
  }
  for (size_t at = sizeof bits; at < kVectorBytes; at += sizeof bits) {
    std::memcpy(&lanes.bytes[at], lanes.bytes.data(), sizeof bits);
  }
  return lanes;
}

uint64_t Lanes::bitsAt(size_t lane) const {
  switch (laneBits(type)) {
    case 4:
      return storedAt<uint8_t>(*this, lane / 2) >> lane % 2 * 4 & 0xF;
    case 8:
      return storedAt<uint8_t>(*this, lane);
    case 16:
      return storedAt<uint16_t>(*this, lane);
    case 32:
      return storedAt<uint32_t>(*this, lane);
    default:
      return storedAt<uint64_t>(*this, lane);
  }
}

int64_t Lanes::integerAt(size_t lane) const {
  const size_t unused = isUnsigned(type) ? 0 : 64 - laneBits(type);
  return static_cast<int64_t>(bitsAt(lane) << unused) >> unused;
}

void Lanes::setBits(size_t lane, uint64_t bits) {
  switch (laneBits(type)) {
    case 4: {
      const uint64_t other = bitsAt(lane ^ 1);
      return storeAt<uint8_t>(*this, lane / 2, lane % 2 == 0 ? other << 4 | (bits & 0xF) : bits << 4 | other);
    }
    case 8:
      return storeAt<uint8_t>(*this, lane, bits);
    case 16:
      return storeAt<uint16_t>(*this, lane, bits);
    case 32:
      return storeAt<uint32_t>(*this, lane, bits);
    default:
      return storeAt<uint64_t>(*this, lane, bits);
  }
}

bool Lanes::isDefined(size_t lane) const {
  const BytePlace place = placeOf(lane, laneBits(type));
  return (defined[place.block] & place.mask) == place.mask;
}

void Lanes::setDefined(size_t lane, bool isDefined) {
  const BytePlace place = placeOf(lane, laneBits(type));
  defined[place.block] = isDefined ? defined[place.block] | place.mask : defined[place.block] & ~place.mask;
}

void Lanes::dependOn(const Lanes& source, size_t lanes) {
  if (source.defined == kEveryByte) {
    return;
  }
  for (size_t lane = 0; lane < lanes; ++lane) {
    if (!source.isDefined(lane)) {
      setDefined(lane, false);
    }
  }
}

Lanes takeEvery(const Lanes& source, size_t step, size_t first) {
  if (step == 1 && first == 0) {
    return source;
  }
  Lanes result{source.type};
  copyLanes(result, source, ceilDiv(source.count() - first, step), [&](size_t i) {
    return LaneMove{i, first + i * step};
  });
  return result;
}

Lanes spreadOut(const Lanes& source, size_t step, size_t first) {
  if (step == 1 && first == 0) {
    return source;
  }
  Lanes result{source.type};
  copyLanes(result, source, ceilDiv(source.count() - first, step), [&](size_t i) {
    return LaneMove{first + i * step, i};
  });
  return result;
}

Lanes repeatEach(const Lanes& source, size_t times) {
  Lanes result{source.type};
  const int shift = std::countr_zero(times);
  copyLanes(result, source, result.count(), [&](size_t i) { return LaneMove{i, i >> shift}; });
  return result;
}

Lanes flagsOf(const LaneSet& lanes) {
  Lanes flags;
  for (size_t lane = 0; lane < kVectorBytes; ++lane) {
    flags.bytes[lane] = static_cast<std::byte>(lanes[lane]);
  }
  return flags;
}

LaneSet raisedIn(const Lanes& flags) {
  LaneSet lanes;
  for (size_t first = 0; first < kVectorBytes; first += 64) {
    uint64_t word = 0;
    for (size_t bit = 0; bit < 64; ++bit) {
      word |= uint64_t{flags.bytes[first + bit] != std::byte{}} << bit;
    }
    lanes |= LaneSet(word) << first;
  }
  return lanes;
}

Lanes packFlags(const Lanes& flags, size_t count) {
  Lanes packed;
  for (size_t lane = 0; lane < count; ++lane) {
    packed.bytes[lane / 8] |= flags.bytes[lane] << lane % 8;
    if (!flags.isDefined(lane)) {
      packed.setDefined(lane / 8, false);
    }
  }
  return packed;
}

Lanes unpackFlags(const Lanes& packed, size_t count) {
  const Lanes bytes = packed.as(DataType::Uint8);
  Lanes flags;
  for (size_t lane = 0; lane < count; ++lane) {
    flags.set(lane, bytes.bitsAt(lane / 8) >> lane % 8 & 1, bytes.isDefined(lane / 8));
  }
  return flags;
}

}  // namespace kfcheck::simd
