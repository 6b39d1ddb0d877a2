// The ring against a plain queue, and what travels through it.
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include "properties/rapid/properties.h"
#include "properties/rapid/ring_rig.h"

namespace kfcheck {
namespace {

/// Messages are numbered in the order of their posts, so a queue of them is two numbers.
struct PlainQueue {
  uint64_t capacity = 0;
  uint64_t oldest = 0;
  uint64_t next = 0;

  [[nodiscard]] uint64_t size() const { return next - oldest; }
};

void expectMessage(RingRig& ring, uint64_t number) {
  const std::optional<Message> message = ring.receive();
  RC_ASSERT(message.has_value());
  RC_ASSERT(message->get(Field::UserDefInfo) == number);
}

struct RingStep : rc::state::Command<PlainQueue, RingRig> {
  enum class Kind : uint8_t { Post, Take, Peek, PollEmpty, PostIntoFullRing };

  // Steps of any length up to a lap bring both ends to every slot.
  explicit RingStep(const PlainQueue& queue)
      : kind(queue.size() == 0                ? *rc::gen::element(Kind::Post, Kind::PollEmpty)
             : queue.size() == queue.capacity ? *rc::gen::element(Kind::Take, Kind::Peek, Kind::PostIntoFullRing)
                                              : *rc::gen::element(Kind::Post, Kind::Take, Kind::Peek)),
        count(kind > Kind::Take
                  ? 1
                  : 1 + *rc::gen::resize(rc::kNominalSize,
                                         rc::gen::inRange<uint64_t>(
                                             0, kind == Kind::Post ? queue.capacity - queue.size() : queue.size()))) {}

  void checkPreconditions(const PlainQueue& queue) const override {
    const std::array holds{queue.size() + count <= queue.capacity, count <= queue.size(), queue.size() != 0,
                           queue.size() == 0, queue.size() == queue.capacity};
    RC_PRE(holds[ordinal(kind)]);
  }

  void apply(PlainQueue& queue) const override {
    queue.next += kind == Kind::Post || kind == Kind::PostIntoFullRing ? count : 0;
    queue.oldest += kind == Kind::Take || kind == Kind::PostIntoFullRing ? count : 0;
  }

  void run(const PlainQueue& queue, RingRig& ring) const override {
    for (uint64_t i = 0; i < count; ++i) {
      const auto take = [&] {
        expectMessage(ring, queue.oldest + i);
        ring.free();
      };
      if (kind == Kind::Take) {
        take();
      } else if (kind == Kind::Peek) {
        expectMessage(ring, queue.oldest);
        ring.rollBack();
      } else if (kind == Kind::PollEmpty) {
        RC_ASSERT(!ring.receive().has_value());
      } else {
        ring.post(ring.numbered(queue.next + i), kind == Kind::Post ? std::function<void()>() : take);
      }
    }
  }

  void show(std::ostream& out) const override {
    out << std::array{"post", "receive and free", "receive and roll back", "poll the empty ring",
                      "post into the full ring"}[ordinal(kind)]
        << " x " << count;
  }

  Kind kind;
  uint64_t count;
};

}  // namespace

void ringActsAsAQueue(Bench& bench) {
  RingRig ring(bench.runner.target(), arbitraryMachine(bench, {}));
  rc::state::check(PlainQueue{ring.transport().limits().ringSlots}, ring,
                   rc::state::gen::execOneOfWithArgs<RingStep>());
}

void headWordsSurvive(Bench& bench) {
  RingRig ring(bench.runner.target(), arbitraryMachine(bench, {}));
  Transport& transport = ring.transport();
  const std::vector<uint8_t> bytes = arbitraryChoices(2);
  const FunctionCode function = transport.wire().functions[bytes[0] % kFunctionCount];
  const auto instance = static_cast<InstanceId>(bytes[1] % transport.limits().maxObjects);
  RC_PRE(function != FunctionCode::Absent);
  const Head head = transport.unpackHead(ring.cube(), transport.packHead(ring.cube(), function, instance));
  RC_ASSERT(head.valid && head.function == function && head.instance == instance);
}

void messagesSurvive(Bench& bench) {
  RingRig ring(bench.runner.target(), arbitraryMachine(bench, {}));
  const WireFormat& wire = ring.transport().wire();
  const std::vector<uint8_t> seeds = arbitraryChoices(ordinal(Field::OrgM));
  const auto valueOf = [&](size_t field) {
    return wire.fields[field].bits == 0 ? 0 : scramble(seeds[field]) >> (64 - wire.fields[field].bits);
  };
  Message sent = ring.numbered(0);
  for (size_t field = ordinal(Field::Mark); field < seeds.size(); ++field) {
    sent.set(static_cast<Field>(field), valueOf(field));
  }
  ring.post(sent);
  const std::optional<Message> received = ring.receive();
  RC_ASSERT(received.has_value());
  for (size_t field = ordinal(Field::Mark); field < seeds.size(); ++field) {
    RC_ASSERT(received->get(static_cast<Field>(field)) == valueOf(field));
  }
}

}  // namespace kfcheck
