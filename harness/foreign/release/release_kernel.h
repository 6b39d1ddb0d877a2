#pragma once

#include <deque>

#include "harness/foreign/release/compiled_build.h"
#include "harness/sim/kernel.h"
#include "harness/sim/raw_message_guard.h"

namespace kfcheck {

/// A release's own registration, dispatcher and services on the cube core.
/// With `hardware` the release's engine is behind them, and without it kfcheck's.
class ReleaseKernel : public Kernel {
 public:
  ReleaseKernel(const Watched& watched, const CompiledBuild& build, ReleaseHardware hardware, Transport& transport,
                ForeignCase& shared, const RunSettings& settings);

  void runCube() override;
  std::unique_ptr<Client> makeClient(CoreId core) override;

 private:
  /// A matmul object, which has a service for each vector core or one for both.
  struct CubeObject {
    const table::Object* table = nullptr;
    Variable* variable = nullptr;
    /// It lies in that variable.
    std::byte* self = nullptr;
    /// For each service. They are null if the release's engine computes.
    std::vector<Engine*> engines;
  };

  void placeObjects();
  void construct(CubeObject& object, const ObjectDecl& declared);
  void makeCallsItself();
  uint64_t callService(const table::ObjectCall& call);
  uint64_t process(const Activation::Context& context, const CubeObject& object, const table::ObjectCall& call);

  const Watched& watched_;
  const CompiledBuild& build_;
  Transport& transport_;
  ForeignCase& shared_;
  uint64_t dataSeed_;
  /// Only if the scenario posts raw messages.
  std::optional<RawMessageGuard> guard_;
  std::shared_ptr<void> vectorUnit_;
  /// Null if the engines are kfcheck's.
  std::shared_ptr<void> cubeUnit_;
  std::deque<Engine> engines_;
  std::vector<CubeObject> objects_;
};

}  // namespace kfcheck
