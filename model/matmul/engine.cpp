// The engine's settings and its tile-by-tile calls.
#include "model/matmul/engine.h"
#include <utility>

namespace kfcheck {

void Engine::init(const Tiling& tiling) {
  settings_.tiling = tiling;
  settings_.org = OrgShape::of(tiling);
  settings_.shape = Shape::of(tiling);
  settings_.a.transposed = false;
  settings_.b.transposed = false;
  settings_.quantMode = QuantMode::Off;
  if (cube_.core.machine().launch().usesSsbuf()) {
    l1Inputs_ = l1InputsOf(signature_, tiling);
  }
}

void Engine::setOrgShape(OrgShape org) {
  if (org != settings_.org && machine_.hasTilesLeft() && cube_.holder == this) {
    report(Misuse::ShapeChangedInMidRun);
  }
  settings_.org = org;
}

void Engine::setTail(Shape tail) {
  const Shape shape = settings_.shape.withTail(tail);
  if (shape != settings_.shape && machine_.hasTilesLeft() && cube_.holder == this) {
    report(Misuse::ShapeChangedInMidRun);
  }
  settings_.shape = shape;
}

void Engine::setTensor(Role role, TensorView view, bool transposed) {
  input(role) = {.view = view, .transposed = transposed, .scalar = std::nullopt};
  kept_[ordinal(role)].clear();
  machine_.restart();
}

void Engine::setScalar(Role role, uint64_t bits) {
  if (role == Role::B) {
    report(Misuse::ScalarB);
  }
  input(role) = {.view = std::nullopt, .transposed = false, .scalar = bits};
}

void Engine::setBias(TensorView view) {
  if (settings_.tiling && settings_.tiling->isBias == 0) {
    report(Misuse::BiasWithoutRoom);
  }
  settings_.bias = view;
  kept_[ordinal(Role::Bias)].clear();
  machine_.restart();
}

void Engine::setQuantScalar(uint64_t word) {
  settings_.quantMode = QuantMode::Scalar;
  settings_.quantScalar = word;
}

void Engine::setQuantVector(TensorView view) {
  settings_.quantMode = QuantMode::Vector;
  settings_.quantVector = view;
}

void Engine::setHf32(bool enabled, int32_t mode) {
  if (mode != 0 && mode != 1) {
    report(Misuse::BadHf32Mode);
  }
  cube_.unit.setHf32({.enabled = enabled, .tiesAway = mode == 1});
}

bool Engine::iterate(bool partialSum) {
  // Inputs are read at this moment, so other actors get their chance to change them first.
  cube_.core.yield();
  if (!readyToCompute()) {
    return false;
  }
  const int64_t slices = slicesPerTile(settings_.shape, *settings_.tiling, signature_.config);
  const IterateMachine::Step step = machine_.iterate(SlicedGrid{grid(), slices}, partialSum);
  report(step.misuse);
  if (!step.tile) {
    return false;
  }
  awaitInputs();
  cube_.signals.iterating(*this, partialSum);
  takeBuffers();
  cube_.holder = this;
  if (partialSum) {
    // As the vendor's engine does, and until the next SetBias.
    clearBias();
  }
  compute(plainProduct(), *step.tile, partialSum, machine_.index() % slices);
  return true;
}

void Engine::getTensorC(TensorView destination, WriteMode mode) {
  const IterateMachine::Step step = machine_.fetch();
  report(step.misuse);
  if (step.tile) {
    cube_.signals.fetching(*this, destination, mode);
    write(destination, {0, outputStorage(signature_.c, settings_.org)}, *step.tile, mode);
    cube_.signals.resultIssued(*this);
  }
}

void Engine::end() {
  awaitsInputs_ = true;
  machine_.end();
  if (cube_.holder == this) {
    cube_.holder = nullptr;
  }
}

TileGrid Engine::grid() const { return {settings_.shape, *settings_.tiling, signature_.config.iterateOrder}; }

bool Engine::comesThroughL1(Role role) const { return l1Inputs_[ordinal(role)].bytes != 0; }

OperandType Engine::typeAsStored(Role role) const {
  OperandType type = signature_.operand(role);
  type.position = comesThroughL1(role) ? Position::Tscm : type.position;
  return type;
}

TensorView Engine::whereToRead(Role role, TensorView given) const {
  const Range buffer = l1Inputs_[ordinal(role)];
  return comesThroughL1(role) ? TensorView{TensorView::Space::L1, buffer.begin.value, buffer.bytes} : given;
}

void Engine::awaitInputs() {
  if (std::exchange(awaitsInputs_, false) && signature_.stagesInputs() && cube_.core.machine().launch().usesSsbuf()) {
    cube_.core.waitEvent(inputsInL1Flag(kVectorCores[settings_.subBlock % kMaxVectorCores]));
  }
}

Engine::Product Engine::plainProduct() {
  const auto matrix = [&](Role role) {
    return Matrix{0, inputStorage(role, typeAsStored(role), settings_.shape, settings_.org, input(role).transposed)};
  };
  return {matrix(Role::A), matrix(Role::B), settings_.bias ? std::optional<int64_t>(0) : std::nullopt};
}

bool Engine::readyToCompute() {
  const auto isSet = [](const EngineInput& operand) { return operand.view || operand.scalar; };
  if (!settings_.tiling) {
    return report(Misuse::NoTiling);
  }
  if (!settings_.shape.positive() || !settings_.org.positive() || settings_.tiling->baseM <= 0 ||
      settings_.tiling->baseN <= 0) {
    return report(Misuse::BadShape);
  }
  const bool hasScales = !signature_.isScaled || (settings_.scaleA.view && settings_.scaleB.view);
  return (isSet(settings_.a) && isSet(settings_.b) && hasScales) || report(Misuse::OperandNotSet);
}

void Engine::takeBuffers() {
  const Engine* holder = cube_.holder;
  if (holder == nullptr || holder == this) {
    return;
  }
  // An object gives its buffers back with its last tile if it promises never to call End, or if its kernel returns
  // there: Iterate and GetTensorC for each tile, then QUIT, and then the other core's first request.
  const bool finished = !holder->machine_.holdsTile() && !holder->machine_.hasTilesLeft();
  const uint8_t caller = holder->settings_.subBlock;
  const bool getsEnd = holder->signature_.config.enableEnd && !(caller < kMaxVectorCores && cube_.leftRunOpen[caller]);
  if (getsEnd || !finished) {
    cube_.signals.takenOver(*holder, *this);
  }
  cube_.holder = nullptr;
}

/// Returns whether all is well.
bool Engine::report(std::optional<Misuse> misuse) {
  if (misuse) {
    cube_.signals.misused(*this, *misuse);
  }
  return !misuse;
}

}  // namespace kfcheck
