// The ring, by induction over its cursors. No formula says what a cursor looks like: the reachable ones are those of
// the laps from the start, and lemmas show that no operation leads out of that set. Only returned slots are judged.
#include "properties/proofs/obligations/targets/queue.h"

namespace kfcheck::obligations {
namespace {

using queue::Cursor;
using queue::kSlots;
using queue::Message;
using RingStep = uint64_t (*)(Cursor&);

bool operator==(const Cursor& left, const Cursor& right) {
  return left.start == right.start && left.slot == right.slot && left.position == right.position;
}

class Ring : public Observer {
 public:
  Ring() {
    for (Message& message : slots_) {
      setHead(message, 0);
    }
  }

  /// Of the slot that operation number `count` gets.
  Message& slot(uint64_t count) { return slots_[kMargin + count % kSlots]; }
  uint64_t address(uint64_t count) { return reinterpret_cast<uint64_t>(&slot(count)); }

  static void post(Message& message) {
    setHead(message, queue::packHead(static_cast<uint32_t>(queue::FunctionId::MMFUN_END), 0));
  }
  void fill() {
    for (Message& message : slots_) {
      post(message);
    }
  }
  static void setHead(Message& message, uint64_t word) { message.head = static_cast<decltype(message.head)>(word); }

  void requireSlot(uint64_t got, uint64_t count) {
    note("operations before", count);
    require(got - address(0) < kSlots * sizeof(Message), Check::QueueSlotOutsideRing, "every slot lies in the ring");
    requireEqual((got - address(0)) / sizeof(Message), count % kSlots, Check::QueueOutOfOrder, "slots are consecutive");
    require((got - address(0)) % sizeof(Message) == 0, Check::QueueOutOfOrder, "slots are consecutive");
  }

  /// Calls visit(count, cursor, next cursor) for each cursor that `step` reaches, until a slot is wrong.
  template <class Visit>
  void forEachCursor(RingStep step, Visit visit) {
    Cursor cursor = queue::cursorAt(address(0));
    Cursor afterOneLap = cursor;
    // A position of 8 bits that is never reset takes up to 256 steps to come round.
    const auto isClosed = [&](uint64_t count) {
      return count > kSlots && count % kSlots == 0 && cursor == afterOneLap;
    };
    uint64_t count = 0;
    for (; count < 2 * kSlots + 256 && !isClosed(count); ++count) {
      const Cursor before = cursor;
      afterOneLap = count == kSlots ? cursor : afterOneLap;
      const uint64_t got = step(cursor);
      requireSlot(got, count);
      if (got != address(count)) {
        return;
      }
      const auto head = slot(count).head;
      visit(count, before, cursor);
      slot(count).head = head;
    }
    lemma(isClosed(count), "a lap ends with a cursor that was reached before");
  }

  /// The receiver frees this slot while the sender looks at it for the second time.
  void freeSoon(Message* message) {
    freedSoon_ = message;
    polls_ = 0;
  }
  void refreshed(uint64_t /*address*/) override { refreshedAll(); }
  void refreshedAll() override {
    if (freedSoon_ != nullptr && ++polls_ == 2) {
      setHead(*freedSoon_, 0);
    }
  }

 private:
  /// Slots on either side, so that a cursor which strays is seen before it crashes.
  static constexpr uint64_t kMargin = kSlots + 2;
  Message slots_[kSlots + 2 * kMargin];
  Message* freedSoon_ = nullptr;
  uint64_t polls_ = 0;
};

uint64_t anyHeadWord() { return any("head", 0, ~uint64_t{0} >> (64 - 8 * sizeof(Message::head))); }

void describeLaps() {
  note("MAX_MSG_COUNT", kSlots);
  describeScenario(R"(
defines = { MAX_MSG_COUNT = <MAX_MSG_COUNT> }
[[matmul]]
name = "mm"
a = "half"
b = { type = "half", ibShare = true }
c = "float"
tiling = { M = 16, N = 16, Ka = 16 }
[calls]
both = """
repeat 2 * <MAX_MSG_COUNT> + 2 {
    mm.SetTensorA(a)
    mm.SetTensorB(b)
    mm.IterateAll<false>(c, enAtomic=1)
}
mm.SetTensorA(a)
mm.SetTensorB(b)
mm.IterateAll(last)
"""
)");
}

uint64_t receiveTwice(Cursor& cursor) {
  const uint64_t first = queue::receive(cursor);
  queue::rollBack(cursor);
  const uint64_t again = queue::receive(cursor);
  require(again == first, Check::QueueRollback, "receive after rollback returns the same slot");
  return again;
}

}  // namespace

OBLIGATION(ringAllocate, "ring.allocate",
           "From any reachable cursor, allocate waits for the next slot and returns it.") {
  describeLaps();
  Ring ring;
  ring.forEachCursor(queue::allocate, [&](uint64_t count, Cursor cursor, const Cursor& next) {
    Ring::setHead(ring.slot(count), anyHeadWord());
    ring.freeSoon(&ring.slot(count));
    ring.requireSlot(queue::allocate(cursor), count);
    ring.freeSoon(nullptr);
    require(!queue::unpackHead(ring.slot(count).head).valid, Check::QueueSlotReused,
            "the slot is free when it is returned");
    lemma(cursor == next, "waiting does not change the next cursor");
  });
}

OBLIGATION(ringReceive, "ring.receive",
           "From any reachable cursor, receive returns the next slot exactly if it is valid.") {
  describeLaps();
  Ring ring;
  ring.fill();
  ring.forEachCursor(queue::receive, [&](uint64_t count, const Cursor& before, const Cursor& next) {
    const uint64_t head = anyHeadWord();
    Ring::setHead(ring.slot(count), head);
    Cursor cursor = before;
    if (queue::unpackHead(head).valid) {
      ring.requireSlot(queue::receive(cursor), count);
      lemma(cursor == next, "the message does not change the next cursor");
      return;
    }
    require(queue::receive(cursor) == 0, Check::QueuePhantom, "an empty slot gives no message");
    lemma(cursor == before, "an empty slot leaves the cursor as it is");
    Ring::post(ring.slot(count));
    ring.requireSlot(queue::receive(cursor), count);
  });
}

OBLIGATION(ringRollBack, "ring.rollback", "From any reachable cursor, receive after rollback returns the same slot.") {
  describeLaps();
  Ring ring;
  ring.fill();
  ring.forEachCursor(queue::receive, [&](uint64_t count, Cursor cursor, const Cursor& next) {
    ring.requireSlot(receiveTwice(cursor), count);
    lemma(cursor == next, "rollback and receive restore the cursor");
  });
  // If they do not, these laps show what comes of it.
  ring.forEachCursor(receiveTwice, [](uint64_t, const Cursor&, const Cursor&) {});
}

}  // namespace kfcheck::obligations
