// Which events the service sends, and how many.
#include "model/queue/identifiers.h"
#include "properties/proofs/obligations/targets/service.h"

namespace kfcheck::obligations {
namespace {

using queue::kEventWindow;

struct Signalled {
  const char* call;
  const Object& object;
  RequestFields request;

  [[nodiscard]] bool hasOneResult() const {
    return request.function == Function::GetTensorC || request.function == Function::IterateBatch;
  }
};

constexpr const Object& kPlain = kObject<Types{}.outputIn(Position::Ub)>;
constexpr const Object& kBatched = kObject<Types{}.batched(Layout::Normal, Layout::Normal)>;
constexpr const Object& kSharedPlain = kObject<Types{}.outputIn(Position::Ub).with({.enableInit = false})>;
constexpr const Object& kOnlyAll = kObject<Types{}.with({.iterateMode = ordinal(IterateMode::All)})>;

constexpr Signalled kRuns[] = {{"Iterate<false>", kPlain, {Function::Iterate}},
                               {"IterateNBatch<false>", kBatched, {Function::IterateNBatch}},
                               {"Iterate<false> on a shared object", kSharedPlain, {Function::Iterate}}};

constexpr Signalled kSingleAnswers[] = {
    {"IterateAll<true>", kPlain, {.function = Function::IterateAll, .sync = true}},
    {"IterateAll<false> with waitIterateAll", kPlain, {.function = Function::IterateAll, .wait = true}},
    {"IterateAll<false>", kPlain, {Function::IterateAll}},
    {"IterateAll<true> on a shared object", kSharedPlain, {.function = Function::IterateAll, .sync = true}},
    {"IterateAll<true> with ITERATE_MODE_ALL", kOnlyAll, {.function = Function::IterateAll, .sync = true}},
    {"a fake IterateAll", kObject<Types{}.sharingB()>, {.function = Function::IterateAll, .fake = true}},
    {"GetTensorC<true>", kPlain, {.function = Function::GetTensorC, .sync = true}},
    {"GetTensorC<true> on a shared object", kSharedPlain, {.function = Function::GetTensorC, .sync = true}},
    {"GetTensorC<false>", kPlain, {Function::GetTensorC}},
    {"IterateBatch<true>", kBatched, {.function = Function::IterateBatch, .sync = true}},
    {"IterateBatch<false, true>", kBatched, {.function = Function::IterateBatch, .wait = true}},
    {"IterateBatch<false>", kBatched, {Function::IterateBatch}},
    {"IterateNBatch<true>", kBatched, {.function = Function::IterateNBatch, .sync = true}},
    {"IterateNBatch<false, true>", kBatched, {.function = Function::IterateNBatch, .wait = true}}};

/// Rule C3. Later objects would use the ids of SyncAll and of start-up.
constexpr uint64_t kDocumentedObjects = queue::kObjects < 4 ? queue::kObjects : 4;

class EventWatch : public CountingEngine {
 public:
  using CountingEngine::CountingEngine;

  void serve(const Signalled& signalled) {
    byConstruction("a kernel has at most four objects (rule C3)");
    describe("call", signalled.call);
    request_ = signalled.request;
    request_.instance = any("instID", 0, kDocumentedObjects - 1);
    request_.core = any("subBlockID", 0, kMaxVectorCores - 1);
    request_.loops = results;
    Tiling tiling = smallTiling();
    signalled.object.serve(tiling, request_);
  }

  void notified(uint64_t id) override {
    const EventId awaited = resultEvent(static_cast<InstanceId>(request_.instance), static_cast<CoreId>(request_.core));
    requireEqual(id % kEventIdCount, ordinal(awaited), Check::EventStray,
                 "the event has the id that its client waits on");
    note("results written", written);
    judge();
    ++events;
    writtenAtLastEvent = written;
  }

  uint64_t events = 0;
  uint64_t writtenAtLastEvent = 0;

 private:
  virtual void judge() {}

  RequestFields request_;
};

}  // namespace

OBLIGATION(eventIds, "events.ids", "Each object and core has an event id of its own, which is not a reserved one.") {
  byConstruction("a kernel has at most four objects (rule C3)");
  const auto anyId = [](const char* object, const char* core, uint64_t& pair) {
    const uint64_t instance = any(object, 0, kDocumentedObjects - 1);
    const uint64_t subBlock = any(core, 0, kMaxVectorCores - 1);
    pair = instance << 8 | subBlock;
    return ordinal(resultEvent(static_cast<InstanceId>(instance), static_cast<CoreId>(subBlock)));
  };
  uint64_t pair = 0;
  uint64_t otherPair = 0;
  const uint64_t id = anyId("instID", "subBlockID", pair);
  const uint64_t otherId = anyId("other instID", "other subBlockID", otherPair);
  require(id != otherId || pair == otherPair, Check::EventWrongWake, "different objects and cores have different ids");
  constexpr uint64_t kSharingEvent = 9;
  constexpr uint64_t kFirstSyncAllEvent = 11;
  constexpr uint64_t kLastSyncAllEvent = 14;
  require(id != queue::kStartupEvent % kEventIdCount && id != kSharingEvent &&
              (id < kFirstSyncAllEvent || id > kLastSyncAllEvent),
          Check::EventWrongWake, "no result uses a reserved id");
}

OBLIGATION(eventAnswers, "events.answers",
           "A request that is awaited gets one event, after its last result. Others get none.") {
  struct Watch final : EventWatch {
    using EventWatch::EventWatch;
    void judge() override {
      require(awaited, Check::EventStray, "a request that nobody awaits gets no event");
      require(written == results, Check::EventEarly, "the event follows the last result");
    }
    bool awaited = false;
  };
  const Signalled& signalled = oneOf("request", kSingleAnswers);
  const RequestFields& request = signalled.request;
  Watch watch(request.fake ? 0 : signalled.hasOneResult() ? 1 : any("results", 1, kInt32Max));
  watch.awaited = request.sync || request.wait || request.fake;
  loopsTurnAtMost(watch.results);
  watch.serve(signalled);
  requireEqual(watch.events, watch.awaited ? 1 : 0, Check::EventMissing,
               "the client gets as many events as it waits for");
}

OBLIGATION(eventRuns, "events.runs",
           "An asynchronous run sends as many events as the client waits for, and they fit the counter.") {
  struct Watch final : EventWatch {
    using EventWatch::EventWatch;
    // The client's last wait stands for all the results that remain.
    void judge() override {
      require(written >= (events + 1 < kEventWindow ? events + 1 : results), Check::EventEarly,
              "each event follows the results that it stands for");
    }
  };
  byConstruction("a run has at most 40 results");
  Watch watch(any("results", 1, 40));
  watch.serve(oneOf("request", kRuns));
  const uint64_t waits = watch.results < kEventWindow ? watch.results : kEventWindow;
  requireEqual(watch.events, waits, Check::EventMissing, "the client gets as many events as it waits for");
  require(watch.events <= kMaxEventCount, Check::EventOverflow, "the events of a run fit the counter");
}

OBLIGATION(eventLongRuns, "events.long-runs", "Past the window, a run of any length is silent until its last result.") {
  struct Watch final : EventWatch {
    using EventWatch::EventWatch;
    void judge() override {
      require(written < kEventWindow || written == results, Check::EventStray, "no event comes between window and end");
    }
  };
  Watch watch(any("results", 1, kInt32Max));
  loopsTurnAtMost(watch.results);
  watch.serve(oneOf("request", kRuns));
  require(watch.writtenAtLastEvent == watch.results, Check::EventMissing, "an event follows the last result");
}

OBLIGATION(eventSharedFake, "events.shared-fake",
           "A fake request to a shared object is answered to the core that sent it.") {
  describeScenario(R"(
[[matmul]]
name = "mm"
a = "half"
b = { type = "half", ibShare = true }
c = "float"
config = { enableInit = false }
tiling = { M = 16, N = 16, Ka = 16 }
[calls]
both = """
mm.SetTensorA(a)
mm.SetTensorB(b)
mm.IterateAll(c, fakeMsg=true)
"""
)");
  EventWatch watch(0);
  watch.serve({"a fake IterateAll on a shared object",
               kObject<Types{}.sharingB().with({.enableInit = false})>,
               {.function = Function::IterateAll, .fake = true}});
  requireEqual(watch.events, 1, Check::EventMissing, "the client gets as many events as it waits for");
}

}  // namespace kfcheck::obligations
