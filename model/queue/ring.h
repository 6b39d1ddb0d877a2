// The arithmetic of a message ring.
#pragma once

#include "model/queue/identifiers.h"

namespace kfcheck {

/// One end's place in a ring. The sender and the receiver each keep their own.
struct RingCursor {
  Address start;
  /// The slot to use next.
  Address slot;
  uint32_t position = 0;

  static constexpr RingCursor at(Address start) { return {.start = start, .slot = start}; }
};

constexpr void moveTo(RingCursor& cursor, uint32_t position) {
  cursor.position = position;
  cursor.slot = cursor.start + position * kMessageBytes;
}

constexpr void advance(RingCursor& cursor, uint32_t slots) {
  moveTo(cursor, cursor.position + 1 == slots ? 0 : cursor.position + 1);
}

constexpr void retreat(RingCursor& cursor, uint32_t slots) {
  moveTo(cursor, cursor.position == 0 ? slots - 1 : cursor.position - 1);
}

}  // namespace kfcheck
