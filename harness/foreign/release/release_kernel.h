#pragma once

#include <deque>

#include "harness/foreign/release/compiled_build.h"
#include "harness/sim/kernel.h"
#include "harness/sim/raw_message_guard.h"

namespace kfcheck {

/// A release's own registration, dispatcher and services on the cube core, with kfcheck's engine behind them.
class ReleaseKernel : public Kernel {
 public:
  ReleaseKernel(const Watched& watched, const CompiledBuild& build, Transport& transport, ForeignCase& shared,
                const RunSettings& settings);

  void runCube() override;
  std::unique_ptr<Client> makeClient(CoreId core) override;

 private:
  /// A matmul object, which has a service for each vector core or one for both.
  struct CubeObject {
    const table::Object* table = nullptr;
    Variable* variable = nullptr;
    std::vector<Engine*> engines;
  };

  void construct(const ObjectDecl& declared);
  void makeCallsItself();
  uint64_t callService(const table::ObjectCall& call);
  uint64_t process(const Activation::Context& context, const table::Object& table, const table::ObjectCall& call);

  const Watched& watched_;
  const CompiledBuild& build_;
  Transport& transport_;
  ForeignCase& shared_;
  uint64_t dataSeed_;
  /// Only if the scenario posts raw messages.
  std::optional<RawMessageGuard> guard_;
  std::deque<Engine> engines_;
  std::vector<CubeObject> objects_;
};

}  // namespace kfcheck
