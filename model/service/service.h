#pragma once

#include <memory>

#include "model/matmul/engine.h"
#include "model/service/server_endpoint.h"

namespace kfcheck {

/// Whether the dispatcher may go on to the other vector core's ring after a message.
enum class QueueLock : uint8_t { Released, Held };

/// The two vector cores take turns on ibShare objects. One record serves all of them.
struct TurnRecord {
  int32_t lastServed = 1;
};

enum class Turn : uint8_t {
  Serve,
  /// Leave the message in its slot, and try the other ring.
  RollBack,
  /// Free the message unserved.
  Drop,
};

/// What matmul_server.h provides: the cube core's side of one object, for one vector core or, if shared, for both.
class Service {
 public:
  virtual ~Service() = default;

  virtual bool isShared() = 0;
  virtual void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) = 0;
  virtual InstanceId instance() = 0;
  virtual Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) = 0;
  virtual QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) = 0;
};

class ServiceFactory {
 public:
  virtual ~ServiceFactory() = default;
  virtual std::unique_ptr<Service> create(Engine& engine) = 0;
};

}  // namespace kfcheck
