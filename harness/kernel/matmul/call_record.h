#pragma once

#include "harness/kernel/matmul/call_judge.h"
#include "harness/kernel/matmul/result_watch.h"

namespace kfcheck::kernel {

/// A call as the recording header gives it.
struct RecordedCall {
  std::string_view name;
  /// The template arguments: sync, and then doPad or waitIterateBatch.
  std::array<bool, 2> switches;
  std::vector<RecordedValue> arguments;
};

/// One core's Matmul calls, kept as a scenario that grows, and put to the rules and the reference.
class CallRecord {
 public:
  explicit CallRecord(const Issuer& core);

  /// Returns the object's number.
  size_t declare(const RecordedObject& object);
  void configure(size_t object, std::string_view field, int64_t value);
  /// From registration or Init. The fields of a constant tiling are in it already.
  void setTiling(Issuer& core, size_t object, const std::optional<Tiling>& tiling, bool registers);
  void call(Issuer& core, size_t object, const RecordedCall& recorded);
  /// Iterate has a result.
  void returned(Issuer& core, std::optional<bool> result);
  void finish(Issuer& core);

 private:
  struct OpenCall {
    size_t object;
    Call call;
    Effect effect;
  };

  std::optional<Call> callOf(Issuer& core, size_t object, const RecordedCall& recorded);
  /// Nothing if the intent cannot follow it.
  std::optional<Effect> follow(Issuer& core, const Call& call, bool registers);
  void judge(Issuer& core, const std::function<void()>& rules);
  void keep(const Call& call);

  std::shared_ptr<Scenario> scenario_;
  Plan plan_;
  RecordedTensors tensors_;
  Intent intent_;
  CallJudge judge_;
  ResultWatch results_;
  /// The first of them have a place in the scenario.
  std::deque<MatmulObject> objects_;
  /// By call number.
  std::vector<CodeSite> sites_{CodeSite::None};
  /// A callback may make calls of its own.
  std::vector<std::optional<OpenCall>> open_;
  /// The rules follow all objects together, so they stop at the first call that they cannot follow.
  bool isJudged_ = true;
};

}  // namespace kfcheck::kernel
