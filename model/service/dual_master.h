// With enableMixDualMaster there are no messages. Every core runs the kernel's code: on the cube core the calls go
// straight to the engine, and on a vector core they do nothing. Only IterateAll brings the cores together.
#pragma once

#include "model/matmul/engine.h"
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {

/// The part of IterateAll that a vector core has. It lets the cube core start, behind its own writes to GM.
void startDualMasterRun(Core& core);
void awaitDualMasterRun(Core& core, InstanceId object);

/// The engine's IterateAll.
void computeAllTiles(Engine& engine, TensorView c, WriteMode mode);

/// The cube core's part. `answers` is whether the vector cores are going to wait.
void computeDualMasterRun(Engine& engine, InstanceId object, TensorView c, WriteMode mode, bool answers);

}  // namespace kfcheck
