// The model's service. ModelService makes the same calls, for a simulated engine.
#pragma once

#include "model/queue/identifiers.h"
#include "model/service/request_arithmetic.h"
#include "properties/proofs/obligations/targets/request.h"

namespace kfcheck::obligations {

class ModelRun {
 public:
  ModelRun(const Signature& types, const Tiling& tiling, const RequestFields& request)
      : types_(types), tiling_(tiling), request_(request) {}

  void serve() {
    if (request_.function == Function::GetTensorC) {
      observer_.output(view(types_.c, request_.c, 0, tileElements(tiling_, types_.config)), request_.sequential);
    } else if (types_.isBatch()) {
      iterateBatches();
    } else if (!request_.fake) {
      iterateAllTiles();
    }
    if (request_.sync || request_.wait || request_.fake) {
      notify();
    }
  }

 private:
  static hook::View view(OperandType type, uint64_t address, int64_t origin, int64_t elements) {
    const Range bytes = viewedBytes(type.element, {address}, origin, elements);
    const bool inL1 = type.position == Position::Tscm;
    return {bytes.begin.value, bytes.bytes, 0, inL1, inL1};
  }

  void setInputs(const LoopOrigins& origins) {
    observer_.input(Operand::A, view(types_.a, request_.a, origins.a, static_cast<int64_t>(request_.elementsA)));
    observer_.input(Operand::B, view(types_.b, request_.b, origins.b, static_cast<int64_t>(request_.elementsB)));
    observer_.input(Operand::Bias, view(types_.bias, request_.bias, origins.bias, tiling_.singleCoreN));
  }

  void iterateAllTiles() {
    setInputs({});
    const bool tileByTile = request_.function == Function::Iterate;
    const bool sequential = request_.sequential || tileByTile;
    uint64_t done = 0;
    while (observer_.iterate()) {
      const int64_t origin = tileOrigin(tiling_, types_.config, sequential, done++);
      observer_.output(view(types_.c, request_.c, origin, blockElements(tiling_)), sequential);
      notifyProgress(tileByTile, done, false);
    }
    notifyProgress(tileByTile, done, true);
  }

  void iterateBatches() {
    const bool loopByLoop = request_.function == Function::IterateNBatch && !request_.sync && !request_.wait;
    const BatchCounts counts{static_cast<int32_t>(request_.batchA), static_cast<int32_t>(request_.batchB)};
    const auto loops = static_cast<uint32_t>(request_.loops);
    for (uint32_t loop = 0; loop < loops; ++loop) {
      const LoopOrigins origins = loopOrigins(types_, tiling_, counts, loop);
      setInputs(origins);
      observer_.output(view(types_.c, request_.c, origins.c, blockElements(tiling_)), request_.sequential);
      notifyProgress(loopByLoop, loop + 1, false);
    }
    notifyProgress(loopByLoop, loops, true);
  }

  void notify() {
    observer_.notified(
        ordinal(resultEvent(static_cast<InstanceId>(request_.instance), static_cast<CoreId>(request_.core))));
  }
  void notifyProgress(bool wanted, uint64_t done, bool afterLast) {
    if (wanted && signalsProgress(done, afterLast, queue::kEventWindow)) {
      notify();
    }
  }

  const Signature& types_;
  const Tiling& tiling_;
  const RequestFields& request_;
  Observer& observer_ = *Observer::current;
};

template <Types Given>
void serve(Tiling& tiling, const RequestFields& request) {
  const Signature types = Given;
  ModelRun(types, tiling, request).serve();
}

}  // namespace kfcheck::obligations
