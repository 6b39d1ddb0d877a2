#pragma once

#include "harness/kernel/scenario/scenario_issuer.h"

namespace kfcheck::kernel {

/// The vector units of chip 3510, on which a release's client pads and converts its inputs.
class VectorCores {
 public:
  explicit VectorCores(const Watched& watched) : watched_(watched) { current = this; }
  VectorCores(const VectorCores&) = delete;
  VectorCores& operator=(const VectorCores&) = delete;
  ~VectorCores() { current = nullptr; }

  static inline VectorCores* current = nullptr;
  static const DecoderTable& decoders();

  ScenarioIssuer& issuerOf(CoreId core);

 private:
  const Watched& watched_;
  /// Made on first use, since most cases have none.
  std::array<std::unique_ptr<ScenarioIssuer>, kMaxVectorCores> issuers_;
};

}  // namespace kfcheck::kernel
