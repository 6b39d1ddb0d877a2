#pragma once

#include "harness/reference/claims.h"
#include "harness/reference/expected_tensor.h"
#include "harness/reference/tensor_store.h"

namespace kfcheck {

struct Discrepancy {
  size_t instance = 0;
  int64_t element = 0;
  double actual = 0;
  Bounds expected;
  /// The request whose result this is. None for an element that nothing should have written.
  const Request* request = nullptr;
  /// The core that looked, unless it was the last look at everything.
  std::optional<CoreId> core;
};

/// A core touched a tensor that a request may still be using.
struct Race {
  enum class Kind : uint8_t { ReadsUnfinishedOutput, OverwritesInput, OverwritesOutput };

  Kind kind{};
  size_t instance = 0;
  CoreId core{};
};

/// Computes what the caller asked for, and compares it with memory at the moment when the caller may use it.
class Oracle {
 public:
  Oracle(const TensorStore& store, const Launch& launch);

  /// Before and after the client executes a call.
  void onCall(CoreId core, const Call& call, const Effect& effect);
  void onReturn(CoreId core, const Call& call, const Effect& effect);
  /// Looks at every tensor. If the kernel did not finish, what it was still waiting for is left out.
  void finish(bool completed);

  /// A result is a whole product, a tile that is fetched by itself, or a loop of a batch.
  [[nodiscard]] int64_t resultsCompared() const { return resultsCompared_; }
  /// Those for which any value is accepted, because the calls describe no product that can be computed.
  [[nodiscard]] int64_t resultsNotFollowed() const { return resultsNotFollowed_; }

  Signal<const Discrepancy&> differs;
  Signal<const Race&> raced;

 private:
  /// A request, or a queued copy, that its core cannot know to be done.
  struct Unfinished {
    CallNumber number{};
    RequestPtr request;
    int64_t resultsDone = 0;
    std::vector<size_t> inputs;
    std::optional<size_t> copiedTo;
    /// The elements of its input that a copy reads.
    int64_t firstCopied = 0;
    int64_t endCopied = 0;
    /// In rising order.
    std::vector<int64_t> resultsNotFollowed;
  };
  struct ObjectState {
    std::optional<Accumulator> accumulator;
    /// A UB input is copied when it is set, or with the SSBuffer when its run starts. Later changes to it do not count.
    /// By role.
    std::array<std::vector<std::byte>, kRoleCount> staged;
  };
  struct CoreState {
    std::deque<Unfinished> unfinished;
    std::vector<ObjectState> objects;
    Hf32 hf32;
    /// Its IterateAll requests on objects that share both inputs.
    std::vector<RequestPtr> sharedTurns;
  };

  /// A request of aiv0 that cannot start before aiv1 has made its call too, with the settings that it was made under.
  struct HeldBack {
    RequestPtr request;
    Hf32 hf32;
    std::array<std::vector<std::byte>, kRoleCount> staged;
  };

  // oracle_predict.cpp
  void predict(CoreId core, const RequestPtr& request);
  void compute(CoreId core, const Request& request, const Piece& piece);
  std::span<const std::byte> inputBytes(CoreId core, const Request& request, Role role, const Region& region);
  bool gather(CoreId core, const Request& request, const Piece& piece, Role role, Dense& into);
  bool applyScales(CoreId core, const Request& request, const Piece& piece, Role scale, Dense& input);
  /// `computed` is the part of C that the accumulator holds. Returns whether the values are known.
  bool emit(CoreId core, const Request& request, const Piece& piece, Tile computed);
  void claimInputs(CoreId core, const Request& request, Unfinished& claim);
  void predictCopy(CoreId core, const Call& call, CallNumber number);

  // oracle.cpp
  void onRequest(CoreId core, const RequestPtr& request);
  void takeInput(CoreId core, InstanceId object, Role role, TensorRef tensor);
  void complete(CoreId core, const Effect::Await& await);
  void completeSiblingsTurn(const RequestPtr& follower);
  void completeResults(CoreId core, Unfinished& claim, int64_t results, std::optional<CoreId> looker);
  void release(CoreId core, const Unfinished& claim);
  void deliver(CoreId core, const Effect::Delivery& delivery);
  void read(CoreId core, TensorRef tensor, int64_t count);
  [[nodiscard]] bool isBeingRead(size_t instance, int64_t first, int64_t count) const;
  [[nodiscard]] bool reads(CoreId core, const Unfinished& claim, size_t instance, int64_t first, int64_t count) const;
  void prepareToOverwrite(CoreId core, TensorRef tensor, int64_t count);
  void adopt(CoreId core, TensorRef tensor, int64_t count);
  void compare(Discrepancy where, int64_t count);
  void compareIdle(const Discrepancy& where, int64_t count);

  /// Visits the runs of a region that lie inside its tensor.
  template <class Visit>
  void forEachRunInside(size_t instance, const Placement& placement, Tile window, Visit visit) const {
    placement.forEachRun(window, [&](int64_t row, int64_t column, int64_t first, int64_t count) {
      count = std::min(count, expected_[instance].elements() - first);
      if (first >= 0 && count > 0) {
        visit(row, column, first, count);
      }
    });
  }
  ObjectState& stateOf(CoreId core, InstanceId object) { return cores_[ordinal(core)].objects[ordinal(object)]; }

  const TensorStore& store_;
  const Plan& plan_;
  Chip chip_;
  bool usesSsbuf_;
  std::vector<ExpectedTensor> expected_;
  std::vector<TensorClaims> claims_;
  /// By instance: the last request that wrote to it.
  std::vector<RequestPtr> lastWriter_;
  std::array<CoreState, kMaxVectorCores> cores_;
  std::deque<HeldBack> heldBack_;
  int64_t resultsCompared_ = 0;
  int64_t resultsNotFollowed_ = 0;
};

}  // namespace kfcheck
