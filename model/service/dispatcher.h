#pragma once

#include <deque>

#include "model/service/service.h"

namespace kfcheck {

/// An entry of the registration list. A lone object may leave its tiling for Init.
struct Registration {
  Signature signature;
  std::optional<Tiling> tiling;
};

/// The cube core's whole life: it serves the rings in turn until every vector core has quit.
class Dispatcher {
 public:
  struct State {
    bool started = false;
    uint32_t quits = 0;
    /// The ring that is served to the exclusion of the other.
    std::optional<CoreId> lockedBy;
    /// A ring whose first message waits for the other core's turn.
    std::optional<CoreId> outOfTurn;
    /// Whether this pass has consumed a message.
    bool progressed = false;
  };

  Dispatcher(Cube& cube, Transport& transport, ServiceFactory& factory, ProtocolSignals& signals)
      : aic_(cube.core), cube_(cube), transport_(transport), factory_(factory), signals_(signals) {}

  void run(std::span<const Registration> objects);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const std::deque<ServerEndpoint>& endpoints() const { return endpoints_; }
  [[nodiscard]] const TurnRecord& turns() const { return turns_; }
  /// Whether one service works for both vector cores.
  [[nodiscard]] bool shares(InstanceId object) const {
    return ordinal(object) < objects_.size() && objects_[ordinal(object)][0] == objects_[ordinal(object)][1];
  }

 private:
  /// The service of an object for each vector core. A shared object has the same one twice.
  using Instances = std::array<Service*, kMaxVectorCores>;

  void startUp();
  void setUp(std::span<const Registration> objects);
  void poll();
  void answerDoorbell();
  void publishEventCounts();
  void noteQuit(Address slot);
  void serveRing(ServerEndpoint& endpoint);
  std::optional<QueueLock> serve(ServerEndpoint& endpoint, Address slot);
  std::optional<QueueLock> route(ServerEndpoint& endpoint, Address slot, const Head& head);

  Core& aic_;
  Cube& cube_;
  Transport& transport_;
  ServiceFactory& factory_;
  ProtocolSignals& signals_;
  std::deque<ServerEndpoint> endpoints_;
  std::vector<std::unique_ptr<Engine>> engines_;
  std::vector<std::unique_ptr<Service>> services_;
  std::vector<Instances> objects_;
  TurnRecord turns_;
  State state_;
};

}  // namespace kfcheck
