#pragma once

#include "harness/checks/findings.h"
#include "harness/reference/tensor_store.h"
#include "model/matmul/engine.h"

namespace kfcheck {

/// Where the target puts one vector core's parts of the workspace.
struct SeatRegions {
  /// The request ring, and that with the reverse ring.
  Range ring;
  Range rings;
  Range releaseRecord;
  Range staging;
};

/// A running case, as its checkers see it. They listen to its signals, and change nothing but the findings.
struct Watched {
  const Scenario& scenario;
  Machine& machine;
  ProtocolSignals& protocol;
  Cube& cube;
  const WireFormat& wire;
  const TransportLimits& limits;
  /// Empty for a core that the build does not serve.
  const std::array<SeatRegions, kMaxVectorCores>& regions;
  const TensorStore& tensors;
  Findings& findings;

  [[nodiscard]] const SeatRegions& regionsOf(CoreId core) const { return regions[ordinal(core)]; }
  [[nodiscard]] bool shipped() const { return scenario.client == ClientKind::Shipped; }
  /// Blames the instruction that the actor has come to.
  void reportHere(CoreId actor, Finding finding) const {
    finding.site = finding.site == CodeSite::None ? machine.core(actor).site() : finding.site;
    findings.add(actor, std::move(finding));
  }
};

}  // namespace kfcheck
