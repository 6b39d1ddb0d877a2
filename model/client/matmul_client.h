#pragma once

#include "model/client/pending_request.h"
#include "model/matmul/tile_grid.h"

namespace kfcheck {

enum class Sync : uint8_t { No, Yes };

struct IterateAllCall {
  Sync sync = Sync::Yes;
  WriteMode write;
  bool waitIterateAll = false;
  /// Computes nothing. It takes this core's turn on an ibShare object.
  bool fake = false;
};

struct BatchCall {
  Sync sync = Sync::Yes;
  bool waitIterateBatch = false;
  BatchCounts counts;
  BatchOptions options;
};

/// A Matmul object on a vector core. It decides alone when a run is over, by counting tiles.
class MatmulClient {
 public:
  MatmulClient(ClientEndpoint& endpoint, InstanceId instance, const Signature& signature,
               const std::optional<Tiling>& tiling, uint64_t garbage);

  /// The setters that need no counting.
  PendingRequest& pending() { return pending_; }
  void init(const Tiling& tiling);
  void setTail(Shape tail);
  void setWorkspace(Address workspace);

  void iterateAll(const Tensor& c, const IterateAllCall& call);
  /// WaitIterateAll and WaitIterateBatch.
  void waitForRequest();

  /// A synchronous run posts this and a GetTensorC for each tile. An asynchronous run is a single message.
  bool iterate(Sync sync, bool partialSum);
  void getTensorC(const Tensor& c, Sync sync, WriteMode write);
  void getTensorC(const Tensor& gm, const Tensor& ub, Sync sync, WriteMode write);
  /// The next tile of an asynchronous run, left in the workspace or copied to UB.
  void fetchTile(const std::optional<Tensor>& ub);
  void end();

  void iterateBatch(const Tensor& c, const BatchCall& call);
  void iterateNBatch(uint32_t loops, const BatchCall& call);
  void fetchBatch(const std::optional<Tensor>& ub, BatchCounts counts);

 private:
  void useTiling(const Tiling& tiling);
  void beginRun();
  void expectNewRun();
  void setWriteMode(Sync sync, WriteMode write);
  void setBatchFields(const BatchCall& call);
  /// Posts, with the flags and copies that go with the request. Returns the address of its result.
  Address request(Function function);
  void announceRun();
  void setOutput(const Tensor& c);
  void requestLocalResult(Function function, const Tensor& c);
  /// An asynchronous run with no workspace, which only the SSBuffer transport has: the cube core keeps one tile ready.
  [[nodiscard]] bool computesOneTileAhead() const { return endpoint_.usesSsbuf() && workspace_ == Address{}; }
  [[nodiscard]] int64_t resultCount() const;
  void wait() { endpoint_.core().waitEvent(event_); }
  void awaitResult();
  void pullTile(const Tensor& ub, Address source, int64_t index);
  [[nodiscard]] TileGrid grid() const;

  ClientEndpoint& endpoint_;
  Signature signature_;
  PendingRequest pending_;
  InstanceId instance_;
  EventId event_;
  Tiling tiling_{};
  Shape shape_;
  /// The shape of the last real request. The service ignores the tail of a fake one.
  Shape sentShape_;
  Address workspace_;
  Sync lastRun_ = Sync::No;
  /// Counters of the current run.
  int64_t tileIndex_ = 0;
  int64_t resultsFetched_ = 0;
};

}  // namespace kfcheck
