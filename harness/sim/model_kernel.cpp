#include "harness/sim/model_kernel.h"

#include "harness/sim/model_client.h"

namespace kfcheck {
namespace {

class GuardedService : public Service {
 public:
  GuardedService(RawMessageGuard& guard, Engine& engine, std::unique_ptr<Service> inner)
      : guard_(guard), engine_(engine), inner_(std::move(inner)) {}

  bool isShared() override { return inner_->isShared(); }
  void setUp(const std::optional<Tiling>& tiling, ServerEndpoint& endpoint, InstanceId instance) override {
    inner_->setUp(tiling, endpoint, instance);
  }
  InstanceId instance() override { return inner_->instance(); }
  Turn takeTurn(FunctionCode function, TurnRecord& record, CoreId sender) override {
    return inner_->takeTurn(function, record, sender);
  }
  QueueLock process(Address slot, FunctionCode function, ServerEndpoint& sender) override {
    QueueLock lock = QueueLock::Released;
    if (!guard_.serve(engine_, slot, function, [&] { lock = inner_->process(slot, function, sender); })) {
      sender.refuse(Refusal::BadAddress);
    }
    return lock;
  }

 private:
  RawMessageGuard& guard_;
  Engine& engine_;
  std::unique_ptr<Service> inner_;
};

}  // namespace

ModelKernel::ModelKernel(const Watched& watched, const RunSettings& settings, Transport& transport,
                         ServiceFactory& services)
    : watched_(watched),
      dataSeed_(settings.dataSeed),
      transport_(transport),
      services_(services),
      dispatcher_(watched.cube, transport, *this, watched.protocol) {
  if (watched.scenario.postsRawMessages()) {
    guard_.emplace(watched, settings);
  }
}

void ModelKernel::runCube() {
  std::vector<Registration> objects;
  objects.reserve(watched_.scenario.objects.size());
  for (const ObjectDecl& object : watched_.scenario.objects) {
    objects.push_back({object.signature, object.firstTiling()});
  }
  dispatcher_.run(objects);
}

std::unique_ptr<Client> ModelKernel::makeClient(CoreId core) {
  return std::make_unique<ModelClient>(watched_, transport_, core, dataSeed_);
}

std::unique_ptr<Service> ModelKernel::create(Engine& engine) {
  engineMade(engine);
  std::unique_ptr<Service> service = services_.create(engine);
  return guard_ ? std::make_unique<GuardedService>(*guard_, engine, std::move(service)) : std::move(service);
}

}  // namespace kfcheck
