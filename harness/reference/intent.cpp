#include "harness/reference/intent.h"

#include <fmt/core.h>

#include <bit>

#include "harness/reference/pieces.h"
#include "harness/support/input_error.h"
#include "harness/support/limits.h"

namespace kfcheck {
namespace {

void setOrgShape(ObjectIntent& object, const OrgShape& shape) {
  object.asked.org = object.sent.org = shape;
  object.pending.set(ordinal(Setter::OrgShape));
}

void setBias(ObjectIntent& object, std::optional<TensorRef> bias) {
  object.asked.bias = bias;
  object.pending.set(ordinal(Setter::Bias));
}

void useTiling(Asked& asked, const Tiling& tiling, Setters pending) {
  asked.tiling = tiling;
  asked.org = OrgShape::of(tiling);
  asked.shape = Shape::of(tiling);
  asked.a.transposed = asked.a.transposed && pending[ordinal(Setter::A)];
  asked.b.transposed = asked.b.transposed && pending[ordinal(Setter::B)];
  asked.quantMode = pending[ordinal(Setter::Quant)] ? asked.quantMode : QuantMode::Off;
}

void setTail(ObjectIntent& object, Shape tail) {
  object.asked.shape = object.asked.shape.withTail(tail);
  const std::array<int32_t, 3> extents{tail.m, tail.n, tail.k};
  for (size_t i = 0; i < extents.size(); ++i) {
    if (extents[i] != Shape::kKeep) {
      object.pending.set(ordinal(Setter::TailM) + i);
    }
  }
}

void setInput(ObjectIntent& object, Role role, const AskedInput& input) {
  object.asked.*Asked::inputOf(role) = input;
  object.pending.set(ordinal(isScale(role) ? Setter::Scales : (role == Role::A ? Setter::A : Setter::B)));
}

RequestPtr share(Request request) { return std::make_shared<const Request>(std::move(request)); }

void setQuantisation(ObjectIntent& object, const Call& call) {
  object.asked.quantMode = call.op == Op::SetQuantScalar ? QuantMode::Scalar : QuantMode::Vector;
  object.asked.quantScalar = call.word();
  object.asked.quantVector = call.tensors[0];
  object.pending.set(ordinal(Setter::Quant));
}

void awaitOldest(ObjectIntent& object, Effect& effect) {
  if (!object.unawaited.empty()) {
    effect.await = {object.unawaited.front(), object.unawaited.front()->results};
    object.unawaited.pop_front();
  }
}

}  // namespace

bool followsSibling(const Scenario& scenario, Dialect dialect, CoreId core, const Call& call) {
  if (core != CoreId::Aiv1 || call.op != Op::IterateAll || !scenario.object(call.object).signature.sharesBothInputs()) {
    return false;
  }
  return dialect.bothShared == BothShared::OnePosts ||
         (scenario.tensor(call.tensors[0].id).shared.value_or(false) && !call.flag(Param::Fake) &&
          (call.sync() == Sync::Yes || call.flag(Param::Wait)));
}

Intent::Intent(const Scenario& scenario, std::span<const Position> positions, CoreId core, Dialect dialect)
    : scenario_(scenario), positions_(positions), core_(core), dialect_(dialect), objects_(scenario.objects.size()) {
  for (size_t n = 0; n < objects_.size(); ++n) {
    if (const std::optional<Tiling> tiling = scenario.objects[n].firstTiling()) {
      useTiling(objects_[n].asked, *tiling, {});
      objects_[n].sent = objects_[n].asked;
    }
  }
}

Effect Intent::apply(const Call& call) {
  Effect effect{.number = CallNumber{++calls_}};
  if (!specOf(call.op).onObject()) {
    return effect;
  }
  ObjectIntent& object = objects_[ordinal(call.object)];
  Asked& asked = object.asked;
  switch (call.op) {
    case Op::Iterate:
      iterate(object, call, effect);
      break;
    case Op::IterateAll:
      iterateAll(object, call, effect);
      break;
    case Op::IterateBatch:
    case Op::IterateNBatch:
      iterateBatch(object, call, effect);
      break;
    case Op::GetTensorC:
    case Op::GetTensorCAndCopy:
      getTensorC(object, call, effect);
      break;
    case Op::GetTensorCInWorkspace:
    case Op::AsyncGetTensorC:
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
      fetch(object, call, effect);
      break;
    case Op::WaitIterateAll:
    case Op::WaitIterateBatch:
      awaitOldest(object, effect);
      break;
    case Op::End:
      object.run.ended = true;
      object.run.holdsTile = false;
      break;
    case Op::Init:
      init(object, call);
      break;
    case Op::SetOrgShapeMnk:
    case Op::SetOrgShape:
      setOrgShape(object, call.orgShape());
      break;
    case Op::SetSingleShape:
    case Op::SetTail:
      setTail(object, call.tail());
      break;
    case Op::SetTensorA:
    case Op::SetTensorB:
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
    case Op::SetTensorScaleA:
    case Op::SetTensorScaleB:
      setInput(object, call.inputRole(), {.tensor = call.tensors[0], .transposed = call.flag(Param::Transpose)});
      break;
    case Op::SetScalarA:
    case Op::SetScalarB:
      setInput(object, call.inputRole(), {.scalar = std::bit_cast<double>(call.word())});
      break;
    case Op::SetBias:
    case Op::DisableBias:
      setBias(object, call.op == Op::SetBias ? std::optional(call.tensors[0]) : std::nullopt);
      break;
    case Op::SetQuantScalar:
    case Op::SetQuantVector:
      setQuantisation(object, call);
      break;
    case Op::SetSelfDefineData:
      if (scenario_.object(call.object).signature.config.enableSetDefineData) {
        asked.selfDefineData = object.sent.selfDefineData = call.word();
      }
      break;
    case Op::SetWorkspace:
      object.workspace = call.tensors[0];
      break;
    case Op::SetLocalWorkspace:
      asked.localWorkspace = object.sent.localWorkspace = call.tensors[0];
      break;
    case Op::SetHf32:
    case Op::SetUserDefInfo:
    case Op::WaitGetTensorC:
    case Op::Conv3DForward:
    case Op::Conv3DBackpropInput:
    case Op::Conv3DBackpropFilter:
    case Op::Read:
    case Op::Write:
    case Op::DataCopy:
    case Op::DataCopyBlocks:
    case Op::DataCopyNdToNz:
    case Op::CrossCoreSetFlag:
    case Op::CrossCoreWaitFlag:
    case Op::SyncAll:
    case Op::PipeBarrier:
    case Op::SetFlag:
    case Op::WaitFlag:
    case Op::PostRaw:
      break;
  }
  return effect;
}

void Intent::init(ObjectIntent& object, const Call& call) const {
  const Tiling tiling = call.tiling(scenario_.object(call.object));
  for (const Setter undone : {Setter::TailM, Setter::TailN, Setter::TailK}) {
    object.pending.reset(ordinal(undone));
  }
  useTiling(object.asked, tiling, object.pending);
  useTiling(object.sent, tiling, {});
  object.workspace.reset();
}

Request Intent::newRequest(const Call& call, Function function) const {
  return {.function = function,
          .number = CallNumber{calls_},
          .line = call.line,
          .object = call.object,
          .signature = &scenario_.object(call.object).signature,
          .asked = object(call.object).sent,
          .padsInputsInUb = scenario_.launch.usesSsbuf(),
          .write = call.writeMode(),
          .asynchronous = call.sync() == Sync::No};
}

Request Intent::beginRun(ObjectIntent& object, const Call& call, Function function) const {
  object.sent = object.asked;
  object.pending.reset();
  Request request = newRequest(call, function);
  const Asked& asked = request.asked;
  if (asked.hasTiles()) {
    requireWithinLimit(call,
                       capped(ceilDiv<int64_t>(asked.shape.m, asked.tiling->baseM) *
                                  ceilDiv<int64_t>(asked.shape.n, asked.tiling->baseN),
                              stepsAlongK(asked, request.signature->config)),
                       "tiles");
  }
  request.tiles = std::make_shared<const std::vector<Tile>>(tilesInOrder(asked, request.signature->config));
  return request;
}

void Intent::requireWithinLimit(const Call& call, int64_t count, std::string_view what) const {
  if (count > limits::kTilesPerRun) {
    throw InputError(scenario_.file, call.line,
                     fmt::format("the run has {} {}, more than the limit of {}", count, what, limits::kTilesPerRun));
  }
}

void Intent::iterate(ObjectIntent& object, const Call& call, Effect& effect) {
  Run& run = object.run;
  const bool sync = call.sync() == Sync::Yes;
  const bool partialSum = call.flag(Param::PartialSum);
  const bool fresh = object.isFresh();
  const bool ahead = !sync && !object.workspace && scenario_.launch.usesSsbuf();
  if (!fresh && (!run.isTileByTile() || run.begun >= run.results)) {
    run.exhausted = true;
    return;
  }
  if (fresh || sync) {
    if (partialSum) {
      // As the vendor's engine does, and until the next SetBias.
      object.asked.bias.reset();
      object.sent.bias.reset();
    }
    Request request = fresh ? beginRun(object, call, Function::Iterate) : newRequest(call, Function::Iterate);
    if (fresh) {
      const Run::Kind asynchronous = ahead ? Run::Kind::AheadTiles : Run::Kind::AsyncTiles;
      run = {.kind = sync ? Run::Kind::SyncTiles : asynchronous, .results = std::ssize(*request.tiles)};
    } else {
      request.tiles = run.request->tiles;
    }
    request.partialSum = partialSum;
    if (!sync && !ahead) {
      request.output = object.workspace;
      request.write.sequential = true;
      request.results = run.results;
      request.answer = Request::Answer::AfterEachResult;
    } else if (run.begun < run.results) {
      request.tile = static_cast<size_t>(run.begun);
    }
    run.request = effect.request = share(std::move(request));
    run.holdsTile = sync;
  }
  ++run.begun;
  effect.iterate = {true, run.results};
}

void Intent::getTensorC(ObjectIntent& object, const Call& call, Effect& effect) {
  Run& run = object.run;
  const Position position = positionOf(call.tensors[0]);
  const bool ahead = run.kind == Run::Kind::AheadTiles;
  if (position == Position::Ub && !ahead && run.kind != Run::Kind::SyncTiles && run.request &&
      run.request->asynchronous) {
    fetch(object, call, effect);
    return;
  }
  Request request = newRequest(call, Function::GetTensorC);
  if (run.holdsTile) {
    request.tiles = run.request->tiles;
    request.tile = run.request->tile;
  } else if (ahead && run.fetched < run.results) {
    request.tiles = run.request->tiles;
    request.tile = static_cast<size_t>(run.fetched);
    request.bringsOwnTile = true;
  }
  request.output = call.tensors[0];
  request.padsRows = position == Position::Ub;
  request.asynchronous = request.asynchronous && position == Position::Gm && !ahead;
  request.answer = request.asynchronous ? Request::Answer::Never : Request::Answer::AtEnd;
  run.holdsTile = false;
  ++run.fetched;

  effect.request = share(std::move(request));
  if (!effect.request->asynchronous) {
    effect.await = {effect.request, 1};
  }
  if (call.op == Op::GetTensorCAndCopy) {
    effect.delivery = {call.tensors[1], effect.request, call.tensors[0], 0};
  } else if (position == Position::Ub && !scenario_.launch.usesSsbuf()) {
    effect.delivery = {call.tensors[0], effect.request, std::nullopt, 0};
  }
}

void Intent::fetch(ObjectIntent& object, const Call& call, Effect& effect) {
  Run& run = object.run;
  const int64_t result = run.fetched++;
  const bool exists = run.isFetched() && result < run.results;
  if (exists) {
    effect.await = {run.request, result + 1};
  }
  if (specOf(call.op).tensors.empty()) {
    return;
  }
  effect.delivery = {call.tensors[0], exists ? run.request : nullptr, std::nullopt, result};
  if (exists && run.request->output) {
    const Tiling& tiling = *run.request->asked.tiling;
    effect.delivery->source =
        *run.request->output + (run.kind == Run::Kind::AsyncTiles ? capped(result, int64_t{tiling.baseM} * tiling.baseN)
                                                                  : loopOffset(*run.request, Role::C, result));
  }
}

void Intent::iterateAll(ObjectIntent& object, const Call& call, Effect& effect) {
  const bool fake = call.flag(Param::Fake) && scenario_.object(call.object).signature.sharesInput();
  if (fake) {
    object.asked = object.sent;
  }
  Request request = beginRun(object, call, Function::IterateAll);
  request.followsSibling = followsSibling(scenario_, dialect_, core_, call);
  if (request.signature->sharesBothInputs() && dialect_.bothShared == BothShared::OnePosts) {
    request.jointRun = jointRuns_++;
  }
  request.fake = fake || request.followsSibling;
  request.output = call.tensors[0];
  request.padsRows = scenario_.launch.usesSsbuf() && positionOf(call.tensors[0]) == Position::Ub;
  sendWhole(object, call, std::move(request), effect);
}

void Intent::iterateBatch(ObjectIntent& object, const Call& call, Effect& effect) {
  const bool loops = call.op == Op::IterateNBatch;
  if (loops && !scenario_.object(call.object).signature.config.isNBatch) {
    return;
  }
  Request request = beginRun(object, call, loops ? Function::IterateNBatch : Function::IterateBatch);
  request.counts = call.batch().counts;
  request.batch = call.batch().options;
  request.output = loops ? object.workspace : call.tensors[0];
  request.results = loops && request.asked.tiling ? call[Param::BatchLoop] : 1;
  requireWithinLimit(
      call, capped(request.results * request.counts.products(), std::max<int64_t>(1, std::ssize(*request.tiles))),
      "tiles");
  requireWithinLimit(call, request.results, "loops");
  sendWhole(object, call, std::move(request), effect);
}

void Intent::sendWhole(ObjectIntent& object, const Call& call, Request request, Effect& effect) const {
  // With the SSBuffer, the cube core writes a local tensor as it does one in GM.
  const bool local =
      call.op != Op::IterateNBatch && positionOf(call.tensors[0]) != Position::Gm && !scenario_.launch.usesSsbuf();
  request.asynchronous = request.asynchronous && !local;
  const bool signalled = !request.asynchronous || call.flag(Param::Wait) || (request.fake && !request.jointRun);
  const bool loopByLoop = !signalled && call.op == Op::IterateNBatch && request.asked.tiling;
  if (signalled || loopByLoop) {
    request.answer = signalled ? Request::Answer::AtEnd : Request::Answer::AfterEachResult;
  }
  const RequestPtr sent = effect.request = share(std::move(request));
  object.run = {
      .kind = loopByLoop ? Run::Kind::AsyncLoops : Run::Kind::Whole, .request = sent, .results = sent->results};
  if (!sent->asynchronous) {
    effect.await = {sent, sent->results};
  } else if (signalled) {
    object.unawaited.push_back(sent);
  }
  if (local && positionOf(call.tensors[0]) == Position::Ub) {
    effect.delivery = {call.tensors[0], sent, std::nullopt, 0};
  }
}

}  // namespace kfcheck
