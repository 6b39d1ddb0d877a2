#pragma once

#include "model/matmul/batch_addressing.h"
#include "model/service/service.h"

namespace kfcheck {

/// The matmul service as it is meant to work. Whatever a message staged is released, to the core that sent it, by the
/// time the message is freed. A message that makes no sense is refused, and the service carries on.
class ModelService : public Service {
 public:
  explicit ModelService(Engine& engine) : engine_(engine), types_(engine.signature()) {}

  bool isShared() override { return types_.isShared(); }
  void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) override;
  InstanceId instance() override { return instance_; }
  Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) override;
  QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) override;

 private:
  struct Request {
    SlotReader message;
    Function function;
    ServerEndpoint& sender;
  };

  struct Operand {
    uint64_t address = 0;
    int64_t elements = 0;
    bool transposed = false;
  };

  /// Each loop of IterateNBatch moves the engine's operands on, also those that an earlier request sent.
  [[nodiscard]] bool walksOperands() const { return types_.isBatch() && types_.config.isNBatch; }
  [[nodiscard]] std::optional<Refusal> objectionTo(Request& request) const;
  QueueLock serve(Request& request);
  void init(Request& request);
  void takeStagedTiling(Request& request);
  void takeMailedTiling(ServerEndpoint& sender);
  void publishL1Inputs(ServerEndpoint& endpoint) const;
  void meetClientsForRun(Request& request);
  void awaitFreeUb(Request& request) const;
  void setOrgShape(Request& request);
  QueueLock iterateOneTile(Request& request);
  QueueLock getTensorC(Request& request);
  void iterateAllTiles(Request& request);
  void iterateBatches(Request& request, uint32_t loops);

  void applySettings(Request& request, const LoopOrigins& origins = {});
  void applyLastingSettings(Request& request);
  void applyInput(Request& request, Role role, int64_t origin);
  void applyScales(SlotReader& message);
  /// Gives the engine the flag that rides in the address of an input in TSCM. Returns the address alone.
  uint64_t takeQueueFlag(Role role, uint64_t address);
  void applyBias(SlotReader& message, int64_t origin);
  void applyQuantisation(SlotReader& message);
  [[nodiscard]] TensorView view(Role role, uint64_t address, int64_t origin, int64_t elements) const;

  [[nodiscard]] TensorView output(Request& request, int64_t origin, int64_t elements) const;
  static void releaseStaging(Request& request);
  void releaseStagedInputs(Request& request) const;
  void notify(Request& request) const;
  void notifyProgress(Request& request, uint64_t done, bool last) const;

  Engine& engine_;
  const Signature& types_;
  const WireFormat* wire_ = nullptr;
  InstanceId instance_{};
  /// Whether each GetTensorC of the present run also computes the next tile.
  bool computesAhead_ = false;
  /// As last sent, by role.
  std::array<std::optional<Operand>, kRoleCount> operands_;
  /// A shared object keeps an org shape for each vector core.
  std::array<std::optional<OrgShape>, kMaxVectorCores> orgShapes_;
};

class ModelServiceFactory : public ServiceFactory {
 public:
  std::unique_ptr<Service> create(Engine& engine) override { return std::make_unique<ModelService>(engine); }
};

}  // namespace kfcheck
