#pragma once

#include <bitset>
#include <list>

#include "harness/reference/request.h"

namespace kfcheck {

/// The setters whose values travel with the next run.
enum class Setter : uint8_t { A, B, Bias, TailM, TailN, TailK, Quant, OrgShape, Scales };
using Setters = std::bitset<ordinal(Setter::Scales) + 1>;

struct Run {
  /// AheadTiles is an asynchronous Iterate with no workspace, which only the SSBuffer transport has.
  enum class Kind : uint8_t { None, SyncTiles, AsyncTiles, AheadTiles, Whole, AsyncLoops };

  Kind kind = Kind::None;
  RequestPtr request;
  /// Tiles or loops: in all, begun by Iterate, and fetched.
  int64_t results = 0;
  int64_t begun = 0;
  int64_t fetched = 0;
  bool holdsTile = false;
  /// Iterate has returned false.
  bool exhausted = false;
  bool ended = false;

  [[nodiscard]] bool isTileByTile() const {
    return kind == Kind::SyncTiles || kind == Kind::AsyncTiles || kind == Kind::AheadTiles;
  }
  [[nodiscard]] bool isFetched() const { return kind == Kind::AsyncTiles || kind == Kind::AsyncLoops; }
};

struct ObjectIntent {
  Asked asked;
  /// The settings of the last real request. A fake one applies none of its own.
  Asked sent;
  /// Since the last run began.
  Setters pending;
  std::optional<TensorRef> workspace;
  Run run;
  /// Asynchronous requests whose event has not been waited for, oldest first.
  std::list<RequestPtr> unawaited;

  /// Whether a setter has begun a new run. An org shape is sent at once, and begins none.
  [[nodiscard]] bool isFresh() const { return Setters(pending).reset(ordinal(Setter::OrgShape)).any(); }
};

/// What a call means.
struct Effect {
  /// The caller may use the first `results` results of a request, and all results of earlier ones.
  struct Await {
    RequestPtr request;
    int64_t results = 0;
  };
  /// A UB tensor is overwritten: from its own staged result, or with a copy of the bytes from `source` on, which hold
  /// one result of a request.
  struct Delivery {
    TensorRef ub;
    RequestPtr request;
    std::optional<TensorRef> source;
    int64_t result = 0;
  };

  CallNumber number{};
  RequestPtr request;
  std::optional<Await> await;
  std::optional<Delivery> delivery;
  IterateResult iterate;
};

/// If an object shares both A and B, the cube core computes once for both vector cores, from aiv0's settings. Whether
/// this is aiv1's call for such a result. Where the cores post in turns, it must name the same C and await its event.
bool followsSibling(const Scenario& scenario, Dialect dialect, CoreId core, const Call& call);

/// Follows one core's calls by the documentation alone. It knows nothing of messages, so it is a second opinion on
/// them.
class Intent {
 public:
  /// `positions` tells where each tensor of the scenario lies.
  Intent(const Scenario& scenario, std::span<const Position> positions, CoreId core = CoreId::Aiv0,
         Dialect dialect = {});

  /// Throws InputError past a limit.
  Effect apply(const Call& call);

  [[nodiscard]] const ObjectIntent& object(InstanceId id) const { return objects_[ordinal(id)]; }

 private:
  void init(ObjectIntent& object, const Call& call) const;
  void iterate(ObjectIntent& object, const Call& call, Effect& effect);
  void iterateAll(ObjectIntent& object, const Call& call, Effect& effect);
  void iterateBatch(ObjectIntent& object, const Call& call, Effect& effect);
  void getTensorC(ObjectIntent& object, const Call& call, Effect& effect);
  static void fetch(ObjectIntent& object, const Call& call, Effect& effect);
  void sendWhole(ObjectIntent& object, const Call& call, Request request, Effect& effect) const;

  Request newRequest(const Call& call, Function function) const;
  Request beginRun(ObjectIntent& object, const Call& call, Function function) const;
  void requireWithinLimit(const Call& call, int64_t count, std::string_view what) const;
  [[nodiscard]] Position positionOf(TensorRef tensor) const { return positions_[ordinal(tensor.id)]; }

  const Scenario& scenario_;
  std::span<const Position> positions_;
  CoreId core_;
  Dialect dialect_;
  size_t jointRuns_ = 0;
  std::vector<ObjectIntent> objects_;
  int64_t calls_ = 0;
};

}  // namespace kfcheck
