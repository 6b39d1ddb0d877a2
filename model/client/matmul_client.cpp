#include "model/client/matmul_client.h"
#include "model/matmul/batch_addressing.h"
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {

MatmulClient::MatmulClient(ClientEndpoint& endpoint, InstanceId instance, const Signature& signature,
                           const std::optional<Tiling>& tiling, uint64_t garbage)
    : endpoint_(endpoint),
      signature_(signature),
      pending_(endpoint, instance, signature, garbage),
      instance_(instance),
      // An event of mode 2 reaches both cores, so aiv1 can wait for aiv0's.
      event_(endpoint.transport().limits().answer(
          instance, pending_.followsSibling() && !endpoint.usesSsbuf() ? CoreId::Aiv0 : endpoint.core().id())) {
  if (tiling) {
    useTiling(*tiling);
  }
  if (endpoint.shipped() && garbage % 2 == 1) {
    lastRun_ = Sync::Yes;  // Q9
  }
  tileIndex_ = resultCount();
}

void MatmulClient::useTiling(const Tiling& tiling) {
  tiling_ = tiling;
  shape_ = sentShape_ = Shape::of(tiling);
  workspace_ = {};
}

void MatmulClient::init(const Tiling& tiling) {
  pending_.postInit(tiling);
  useTiling(tiling);
}

void MatmulClient::setTail(Shape tail) {
  endpoint_.expect(std::min({tail.m, tail.n, tail.k}) >= Shape::kKeep, "a tail is -1 or more");
  pending_.setTail(tail);
  shape_ = shape_.withTail(tail);
}

void MatmulClient::setWorkspace(Address workspace) { workspace_ = workspace; }

TileGrid MatmulClient::grid() const {
  const bool countable = shape_.m > 0 && shape_.n > 0 && tiling_.baseM > 0 && tiling_.baseN > 0;
  return countable ? TileGrid(shape_, tiling_, signature_.config.iterateOrder) : TileGrid();
}

int64_t MatmulClient::resultCount() const {
  return SlicedGrid{grid(), slicesPerTile(shape_, tiling_, signature_.config)}.count();
}

Address MatmulClient::request(Function function) {
  const bool computes = function != Function::GetTensorC && pending_.startsRun() && !pending_.isFake();
  const Address result = pending_.post(function);
  if (computes) {
    announceRun();
  }
  if (computes && endpoint_.usesSsbuf() && signature_.stagesInputs() && !signature_.isBatch()) {
    pending_.ubInputs().copyToL1(shape_);
  }
  return result;
}

// Behind the core's own writes to GM, which the run may read.
void MatmulClient::announceRun() {
  Core& core = endpoint_.core();
  if (endpoint_.usesSsbuf()) {
    if (ssbuf::awaitsGmWrites(signature_)) {
      core.raiseFlag(PipeId::Mte3, pairFlag(ssbuf::kGmWrittenFlag, core.id()));
    }
  } else if (signature_.sharesBothInputs() && endpoint_.dialect().bothShared == BothShared::OnePosts) {
    core.notify(PipeId::Mte3, {kBothReadyEvent, Audience::CubeCore});
  }
}

/// For a tensor that the cube core can write to.
void MatmulClient::setOutput(const Tensor& c) {
  pending_.set(Field::AddressC, endpoint_.wireAddress(c));
  if (c.position == Position::Ub) {
    endpoint_.core().raiseFlag(PipeId::Mte2, ssbuf::ubFreeFlag(instance_, endpoint_.core().id()));
  }
}

void MatmulClient::iterateAll(const Tensor& c, const IterateAllCall& call) {
  if (call.fake && !endpoint_.shipped()) {
    shape_ = sentShape_;
  }
  expectNewRun();
  lastRun_ = call.sync;
  if (c.position != Position::Gm && !endpoint_.usesSsbuf()) {
    endpoint_.expect(call.sync == Sync::Yes && call.write.atomic == Atomic::Store,
                     "IterateAll to a local tensor is synchronous and not atomic");
    endpoint_.expect(!endpoint_.shipped() || signature_.c.position == Position::Tscm,
                     "IterateAll to a local tensor has C in L1", Quirk::LocalResultMishandled);
    lastRun_ = Sync::Yes;
    setWriteMode(Sync::Yes, call.write);
    requestLocalResult(Function::IterateAll, c);
    return;
  }
  setOutput(c);
  setWriteMode(call.sync, call.write);
  pending_.setFlag(Field::WaitIterateAll, call.waitIterateAll);
  pending_.setFlag(Field::Fake, call.fake);
  request(Function::IterateAll);
  if (call.sync == Sync::Yes) {
    wait();
  }
}

void MatmulClient::requestLocalResult(Function function, const Tensor& c) {
  if (c.position == Position::Tscm) {
    pending_.set(Field::AddressC, endpoint_.wireAddress(c));
    pending_.setFlag(Field::CIsTscm, true);
  } else {
    pending_.stageResult(c);
  }
  const Address result = request(function);
  wait();
  if (c.position == Position::Ub) {
    endpoint_.pull(c.address, {result, c.range().bytes});
  } else if (endpoint_.shipped()) {
    // An offset in L1 is read as an address in GM.
    endpoint_.noteQuirk(Quirk::LocalResultMishandled);
    endpoint_.pull(c.address, {result, c.range().bytes});
  }
}

void MatmulClient::waitForRequest() {
  endpoint_.expect(lastRun_ == Sync::No, "a wait follows an asynchronous call");
  wait();
}

bool MatmulClient::iterate(Sync sync, bool partialSum) {
  if (pending_.startsRun()) {
    beginRun();
  } else if (++tileIndex_ >= resultCount()) {
    return false;
  } else if (sync == Sync::No) {
    return true;
  }
  endpoint_.expect(
      sync == Sync::Yes || computesOneTileAhead() || (workspace_ != Address{} && signature_.c.position == Position::Ub),
      "an asynchronous Iterate has a workspace, and C in UB");
  lastRun_ = sync;
  pending_.setFlag(Field::PartialSum, partialSum);
  pending_.setFlag(Field::Sync, sync == Sync::Yes);
  pending_.set(Field::AddressC, workspace_.value);
  if (endpoint_.usesSsbuf()) {
    pending_.setFlag(Field::HasWorkspace, !computesOneTileAhead());
  }
  request(Function::Iterate);
  return true;
}

void MatmulClient::getTensorC(const Tensor& c, Sync sync, WriteMode write) {
  const bool isAhead = lastRun_ == Sync::No && computesOneTileAhead();
  sync = isAhead ? Sync::Yes : sync;
  if (c.position == Position::Ub && lastRun_ == Sync::No && !isAhead) {
    endpoint_.expect(write.atomic == Atomic::Store, "a tile for UB is not atomic");
    fetchTile(c);
    return;
  }
  endpoint_.expect(!pending_.startsRun(), "GetTensorC follows Iterate, with no setter between");
  endpoint_.expect(lastRun_ == Sync::Yes || isAhead, "GetTensorC to GM belongs to a synchronous run");
  if (c.position == Position::Gm || endpoint_.usesSsbuf()) {
    setOutput(c);
    setWriteMode(sync, write);
    request(Function::GetTensorC);
    if (sync == Sync::Yes) {
      wait();
    }
    return;
  }
  endpoint_.expect(sync == Sync::Yes && write.atomic == Atomic::Store, "a tile for UB is awaited and not atomic");
  setWriteMode(Sync::Yes, write);
  if (c.position == Position::Tscm) {
    pending_.set(Field::AddressC, endpoint_.wireAddress(c));
  } else {
    pending_.stageResult(c);
  }
  const Address result = request(Function::GetTensorC);
  wait();
  if (c.position == Position::Ub && signature_.c.position == Position::Ub) {
    pullTile(c, result, write.sequential ? tileIndex_ : -1);
  }
}

void MatmulClient::getTensorC(const Tensor& gm, const Tensor& ub, Sync sync, WriteMode write) {
  getTensorC(gm, sync, write);
  pullTile(ub, gm.address, write.sequential ? tileIndex_ : -1);
}

void MatmulClient::fetchTile(const std::optional<Tensor>& ub) {
  const int64_t index = resultsFetched_;
  awaitResult();
  const Address tile = workspace_ + bytesOf(signature_.c.element, index * tileElements(tiling_, signature_.config));
  if (ub) {
    pullTile(*ub, tile, index);
  }
}

// The last event of the window stands for all remaining results, so later fetches do not wait.
void MatmulClient::awaitResult() {
  endpoint_.expect(!pending_.startsRun(), "a fetch follows its run's start, with no setter between");
  endpoint_.expect(lastRun_ == Sync::No && workspace_ != Address{}, "a fetch belongs to an asynchronous run");
  if (resultsFetched_++ < endpoint_.transport().limits().eventWindow) {
    wait();
  }
}

/// `index` is the number of a packed tile, or -1. For ND_ALIGN, the rows of a packed tile get their padding here.
void MatmulClient::pullTile(const Tensor& ub, Address source, int64_t index) {
  if (signature_.c.format != Format::NdAlign || index < 0 || index >= resultCount()) {
    endpoint_.pull(ub.address, {source, ub.range().bytes});
    return;
  }
  const Tile tile = grid().at(index / slicesPerTile(shape_, tiling_, signature_.config));
  const uint64_t rowBytes = bytesOf(ub.type, tile.width);
  const uint64_t pitch = roundUp(rowBytes, kCopyBlockBytes);
  for (uint64_t row = 0; row < static_cast<uint64_t>(tile.height) && (row + 1) * pitch <= ub.range().bytes; ++row) {
    endpoint_.pull(ub.address + row * pitch, {source + row * rowBytes, rowBytes});
  }
}

void MatmulClient::end() {
  if (lastRun_ == Sync::Yes) {
    pending_.postEnd();
  }
}

void MatmulClient::iterateBatch(const Tensor& c, const BatchCall& call) {
  setBatchFields(call);
  if (c.position != Position::Gm && !endpoint_.usesSsbuf()) {
    endpoint_.expect(call.sync == Sync::Yes, "IterateBatch to a local tensor is synchronous");
    lastRun_ = Sync::Yes;
    pending_.setFlag(Field::Sync, true);
    requestLocalResult(Function::IterateBatch, c);
    return;
  }
  setOutput(c);
  request(Function::IterateBatch);
  if (call.sync == Sync::Yes) {
    wait();
  }
}

void MatmulClient::iterateNBatch(uint32_t loops, const BatchCall& call) {
  if (!signature_.config.isNBatch) {
    return;
  }
  endpoint_.expect(workspace_ != Address{}, "IterateNBatch has a workspace");
  beginRun();
  setBatchFields(call);
  pending_.set(Field::BatchLoop, loops);
  pending_.set(Field::AddressC, workspace_.value);
  request(Function::IterateNBatch);
  if (call.sync == Sync::Yes) {
    wait();
  }
}

void MatmulClient::fetchBatch(const std::optional<Tensor>& ub, BatchCounts counts) {
  if (!signature_.config.isNBatch) {
    return;
  }
  const int64_t loop = resultsFetched_;
  awaitResult();
  if (ub && hasPositiveAxes(tiling_)) {
    const int64_t origin = loopOrigins(signature_, tiling_, counts, loop).c;
    endpoint_.pull(ub->address, {workspace_ + bytesOf(signature_.c.element, origin), ub->range().bytes});
  }
}

void MatmulClient::beginRun() {
  sentShape_ = shape_;
  tileIndex_ = 0;
  resultsFetched_ = 0;
}

void MatmulClient::expectNewRun() {
  endpoint_.expect(pending_.startsRun(), "a run sets A or B as a tensor");
  sentShape_ = shape_;
}

void MatmulClient::setWriteMode(Sync sync, WriteMode write) {
  pending_.set(Field::Atomic, ordinal(write.atomic));
  pending_.setFlag(Field::Sequential, write.sequential);
  pending_.setFlag(Field::Sync, sync == Sync::Yes);
}

void MatmulClient::setBatchFields(const BatchCall& call) {
  expectNewRun();
  lastRun_ = call.sync;
  setWriteMode(call.sync, call.options.write);
  pending_.setFlag(Field::WaitIterateBatch, call.waitIterateBatch);
  pending_.setFlag(Field::PartialSum, call.options.partialSum);
  pending_.setFlag(Field::SetBatch, true);
  pending_.set(Field::BatchA, static_cast<uint32_t>(call.counts.a));
  pending_.set(Field::BatchB, static_cast<uint32_t>(call.counts.b));
  pending_.set(Field::StrideA, call.options.strides.a);
  pending_.set(Field::StrideB, call.options.strides.b);
  pending_.set(Field::StrideC, call.options.strides.c);
}

}  // namespace kfcheck
