#pragma once

#include "harness/kernel/scenario/engine_datapath.h"
#include "harness/kernel/scenario/scenario_issuer.h"

namespace kfcheck::kernel {

/// The cube core, for the copies and cube instructions of a release's own engine.
class EngineCore : public ScenarioIssuer {
 public:
  explicit EngineCore(const Watched& watched) : ScenarioIssuer(watched, CoreId::Aic), path_(watched) { current = this; }
  EngineCore(const EngineCore&) = delete;
  EngineCore& operator=(const EngineCore&) = delete;
  ~EngineCore() override { current = nullptr; }

  static inline EngineCore* current = nullptr;
  static const DecoderTable& decoders();

  void issueAndWait(CorePipe pipe, const Work& work) override;

 private:
  uint64_t decode(const Instruction& instruction) override;

  EngineDatapath path_;
  /// That of the instruction that is being decoded.
  Combine combine_ = nullptr;
};

}  // namespace kfcheck::kernel
