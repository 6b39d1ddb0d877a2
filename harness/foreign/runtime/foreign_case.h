#pragma once

#include <functional>
#include <map>

#include "harness/checks/watched.h"
#include "harness/foreign/device/tables.h"
#include "harness/foreign/runtime/pipe_order.h"
#include "harness/foreign/runtime/private_memory.h"
#include "harness/foreign/runtime/spin_watch.h"
#include "harness/sim/kernel.h"
#include "model/service/server_endpoint.h"

namespace kfcheck {

/// What foreign code keeps on one core from call to call.
struct ForeignCore {
  explicit ForeignCore(CoreId id) : memory(id) {}

  PrivateMemory memory;
  PipeOrder pipes;
  SpinWatch spins;
  /// What the last load from global memory gave.
  std::vector<std::byte> loaded;
  /// Set while the core runs a release's kernel, which calls back for its objects and for the scenario's calls.
  std::function<uint64_t(const table::ObjectCall&)> callObject;
  std::function<void()> runCalls;
  /// The object and the operand for which the client's present call may reserve a block of the staging ring.
  std::optional<std::pair<InstanceId, Role>> staging;
  /// What SetLocalWorkspace has given to the object of the client's present call.
  Range localWorkspace;
};

/// Before a message is served: a setting that an earlier one made says nothing of where this one goes wrong.
inline void forgetSettingSites(Engine& engine) {
  engine.cube().core.setSite(CodeSite::None);
  for (size_t setting = 0; setting < engine.settings().madeAt.size(); ++setting) {
    engine.noteSite(static_cast<Setting>(setting));
  }
}

/// What foreign code has in common during one case.
struct ForeignCase {
  enum class Kind : uint8_t {
    /// The model calls single functions, which are built for the vendor's CPU debugger and hold host pointers to UB.
    LooseHeaders,
    /// A core's whole program is foreign. It is built as for the device, where a pointer to UB is an offset.
    Release,
  };

  ForeignCase(Kind given, Findings& sink) : kind(given), findings(sink) {}
  ForeignCase(const ForeignCase&) = delete;
  ForeignCase& operator=(const ForeignCase&) = delete;

  ForeignCore& on(CoreId core) { return cores[ordinal(core)]; }
  void begin(const Watched& scenario, const RunSettings& settings) {
    watched = &scenario;
    assertions = settings.assertions;
    for (ForeignCore& core : cores) {
      if (settings.cutsCountsShort) {
        core.spins.cutCountsShort();
      }
    }
  }

  Kind kind;
  Findings& findings;
  /// Null unless a scenario is running.
  const Watched* watched = nullptr;
  bool assertions = true;
  /// For a release: what each engine of an object with a static tiling starts from.
  std::map<const Engine*, Tiling> staticTilings;
  std::array<ForeignCore, kCoreCount> cores{ForeignCore(CoreId::Aiv0), ForeignCore(CoreId::Aiv1),
                                            ForeignCore(CoreId::Aic)};
  /// The model's, for a loose service.
  std::array<ServerEndpoint*, kMaxVectorCores> endpoints{};
};

}  // namespace kfcheck
