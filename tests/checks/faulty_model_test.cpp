// Faults put into the model, so that the checks of the queue are tested where no vendor header is at hand.
#include "model/queue/model_transport.h"
#include "model/service/model_service.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

template <class Queue, class Served>
class FaultyModel : public ModelTarget {
 public:
  std::unique_ptr<TargetSession> open(const Build& build, Findings& /*findings*/) override {
    return std::make_unique<Session>(build);
  }

 private:
  struct Session : PartsSession, ServiceFactory {
    explicit Session(const Build& build) : queue(build.chip, build.mixNum, build.ringSlots) {}
    Transport& transport() override { return queue; }
    ServiceFactory& services() override { return *this; }
    std::unique_ptr<Service> create(Engine& engine) override { return std::make_unique<Served>(engine); }
    Queue queue;
  };
};

template <class Queue, class Served = ModelService>
Trial trialWith(const Scenario& scenario) {
  FaultyModel<Queue, Served> target;
  return trialOn(target, scenario);
}

struct AllocatesWithoutLooking : ModelTransport {
  using ModelTransport::ModelTransport;
  Address allocate(Core& /*core*/, RingCursor& cursor) override {
    const Address slot = cursor.slot;
    advance(cursor, limits().ringSlots);
    return slot;
  }
};

struct FreesInItsCache : ModelTransport {
  using ModelTransport::ModelTransport;
  void free(Core& core, Address slot) override { core.store(slot, std::array<std::byte, 8>{}); }
};

struct NeverRollsBack : ModelTransport {
  using ModelTransport::ModelTransport;
  void rollBack(Core& /*core*/, RingCursor& /*cursor*/) override {}
};

struct NeverClears : ModelTransport {
  using ModelTransport::ModelTransport;
  void clearWorkspace(Core& /*core*/, CoreId /*owner*/) override {}
};

struct OneStagingRingForEachBlock : ModelTransport {
  using ModelTransport::ModelTransport;
  Address stagingArea(Core& core, CoreOfBlock coreOfBlock) override {
    return ModelTransport::stagingArea(core, {coreOfBlock.block});
  }
};

struct IgnoresTurns : ModelService {
  using ModelService::ModelService;
  Turn takeTurn(FunctionCode /*function*/, TurnRecord& /*record*/, CoreId /*sender*/) override { return Turn::Serve; }
};

struct RoundsToHf32 : ModelService {
  explicit RoundsToHf32(Engine& engine) : ModelService(engine) { engine.setHf32(true, 0); }
};

TEST(FaultyModel, AFaultyQueueIsCaught) {
  const Scenario wrapping = fromCorpus("features/ring-wrap");
  EXPECT_THAT(trialWith<ModelTransport>(wrapping), Gives("pass"));
  EXPECT_THAT(trialWith<AllocatesWithoutLooking>(wrapping), Gives("queue.slot-reused"));
  EXPECT_THAT(trialWith<FreesInItsCache>(wrapping), Gives("queue.free-not-visible"));
  EXPECT_THAT(trialWith<NeverClears>(wrapping), Gives("workspace.not-cleared"));
  EXPECT_THAT(trialWith<OneStagingRingForEachBlock>(wrapping), Gives("workspace.overlap"));
  EXPECT_THAT(trialWith<NeverRollsBack>(fromCorpus("features/ibshare-b")), Gives("queue.rollback"));
}

TEST(FaultyModel, TurnsOutOfOrderAreCaught) {
  EXPECT_THAT((trialWith<ModelTransport, IgnoresTurns>(fromCorpus("features/ibshare-b"))), Gives("queue.turn-order"));
}

// The vendor's examples would accept this error, which is below one part in a thousand.
TEST(FaultyModel, TheBoundOnGeneralFloatsIsTighterThanHf32) {
  const Scenario scenario = parseScenario(R"toml(
    matmul = [{ name = "mm", a = "float", b = "float", c = "float", tiling = { M = 1, N = 1, Ka = 3 } }]
    tensor.a.values = [0.1, 0.7, 1.3]
    tensor.b.values = [2.9, 0.3, 0.6]
    calls.aiv0 = "mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c)"
  )toml",
                                          "floats.toml");
  EXPECT_THAT(trialWith<ModelTransport>(scenario), Gives("pass"));
  EXPECT_THAT((trialWith<ModelTransport, RoundsToHf32>(scenario)), Gives("result.mismatch"));
}

}  // namespace
}  // namespace kfcheck
