#pragma once

#include "harness/checks/findings.h"
#include "harness/observe/ring_monitor.h"
#include "harness/reference/tensor_store.h"
#include "model/matmul/engine.h"

namespace kfcheck {

class Dispatcher;

/// A running case, as its checkers see it. They listen to its signals, and change nothing but the findings.
struct Watched {
  const Scenario& scenario;
  Machine& machine;
  ProtocolSignals& protocol;
  RingMonitor& ring;
  Cube& cube;
  const WireFormat& wire;
  const TransportLimits& limits;
  const BlockRegions& regions;
  const TensorStore& tensors;
  Findings& findings;
  /// A release's client is a shipped one, whatever the scenario says.
  ClientKind client;
  bool isRelease = false;
  /// A release's own engine gives none of the signals of `cube`, so only its results and its events can be judged.
  bool hasOwnEngine = true;
  /// For the explorer, which must tell states apart. Null on a release, and so no check may use it.
  const Dispatcher* modelDispatcher = nullptr;

  [[nodiscard]] const CoreRegions& regionsOf(CoreId core) const { return regions[ordinal(core)]; }
  [[nodiscard]] bool shipped() const { return client == ClientKind::Shipped; }
  /// Blames the instruction that the actor has come to.
  void reportHere(CoreId actor, Finding finding) const {
    finding.site = finding.site == CodeSite::None ? machine.core(actor).site() : finding.site;
    findings.add(actor, std::move(finding));
  }
};

}  // namespace kfcheck
