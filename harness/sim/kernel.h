#pragma once

#include <memory>

#include "harness/checks/watched.h"
#include "harness/sim/client.h"

namespace kfcheck {

class Dispatcher;

/// What differs between two runs of one scenario on one schedule.
struct RunSettings {
  uint64_t dataSeed = 0;
  /// Off, the code under test runs as its device build does, and evaluates no assertion.
  bool assertions = true;
  /// A spin that counts its turns waits after a few, and not after thousands. What it does at a high count goes unseen.
  bool cutsCountsShort = false;
};

/// The programs of the cores in one case.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// The cube core's whole life.
  virtual void runCube() = 0;
  /// Called on the vector core, when it starts.
  virtual std::unique_ptr<Client> makeClient(CoreId core) = 0;

  /// Null unless the client and the dispatcher are the model's, whose variables can be read.
  [[nodiscard]] virtual const Dispatcher* modelDispatcher() const { return nullptr; }

  /// An engine has been made for a service.
  Signal<const Engine&> engineMade;
};

}  // namespace kfcheck
