#include "model/service/dual_master.h"

#include "model/service/request_arithmetic.h"

namespace kfcheck {

void startDualMasterRun(Core& core) {
  if (core.machine().launch().usesSsbuf()) {
    core.raiseFlag(PipeId::Mte3, pairFlag(ssbuf::kGmWrittenFlag, core.id()));
  } else {
    core.notify(PipeId::Mte3, {kBothReadyEvent, Audience::CubeCore});
  }
}

void awaitDualMasterRun(Core& core, InstanceId object) {
  core.waitEvent(core.machine().launch().usesSsbuf() ? ssbuf::resultFlag(object, core.id()) : dualMasterEvent(object));
}

void computeAllTiles(Engine& engine, TensorView c, WriteMode mode) {
  const Signature& types = engine.signature();
  for (uint64_t done = 0; engine.iterate(false); ++done) {
    const int64_t origin = tileOrigin(*engine.settings().tiling, types.config, mode.sequential, done);
    engine.getTensorC({c.space, c.address + bytesOf(types.c.element, origin), c.bytes}, mode);
  }
}

void computeDualMasterRun(Engine& engine, InstanceId object, TensorView c, WriteMode mode, bool answers) {
  Core& aic = engine.cube().core;
  const Launch& launch = aic.machine().launch();
  const auto pairs = std::span(kVectorCores).first(launch.usesSsbuf() ? launch.ratio : 0);
  for (const CoreId core : pairs) {
    aic.waitEvent(pairFlag(ssbuf::kGmWrittenFlag, core));
  }
  if (pairs.empty()) {
    aic.waitEvent(kBothReadyEvent);
  }
  computeAllTiles(engine, c, mode);
  engine.end();
  if (!answers) {
    return;
  }
  for (const CoreId core : pairs) {
    aic.raiseFlag(PipeId::Fix, ssbuf::resultFlag(object, core));
  }
  if (pairs.empty()) {
    aic.notify(PipeId::Fix, {dualMasterEvent(object), Audience::VectorCores});
  }
}

}  // namespace kfcheck
