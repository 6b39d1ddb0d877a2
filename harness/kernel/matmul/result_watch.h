#pragma once

#include <deque>

#include "harness/kernel/matmul/matmul_object.h"
#include "harness/kernel/matmul/product.h"
#include "harness/kernel/matmul/recorded_tensors.h"

namespace kfcheck::kernel {

void countUnchecked(Issuer& core, std::string reason, int64_t results = 1);

/// Holds the results of one core's calls against the reference. It reads memory from the core's own pipes, so that it
/// sees inputs when the engine may, and results when the caller may.
class ResultWatch {
 public:
  using Reporter = std::function<void(Datapath&, Finding)>;

  ResultWatch(const Scenario& scenario, const Plan& plan, const RecordedTensors& tensors, Reporter report)
      : plan_(plan), tensors_(tensors), report_(std::move(report)), objects_(scenario.objects.size()) {}

  /// Before and after the release's code executes a call.
  void onCall(Issuer& core, const MatmulObject& object, const Call& call, const Effect& effect);
  void onReturn(Issuer& core, const MatmulObject& object, const Call& call, const Effect& effect);
  void finish(Issuer& core);

 private:
  struct ObjectState {
    /// What the last Iterate left in L0C, and why its result would be in doubt.
    std::shared_ptr<Product> held;
    std::string doubt;
    std::array<std::shared_ptr<std::vector<std::byte>>, kRoleCount> staged;
  };
  struct Pending {
    RequestPtr request;
    /// Null for a result that cannot be checked.
    std::vector<std::shared_ptr<Result>> results;
    size_t awaited = 0;
    /// The elements of its output's tensor that it lies between.
    Footprint written;
  };

  [[nodiscard]] TensorSource sourceOf(TensorId id) const;
  [[nodiscard]] RecordedRequestPtr describe(const Issuer& core, const RequestPtr& request) const;
  [[nodiscard]] std::string doubtAbout(const MatmulObject& object, const Request& request) const;
  [[nodiscard]] bool readsL1(const Request& request) const;
  void predict(Issuer& core, const MatmulObject& object, const RequestPtr& request);
  void noteOverwrites(const Pending& later);
  void settle(Issuer& core, const MatmulObject& object, const Effect::Await& await);

  const Plan& plan_;
  const RecordedTensors& tensors_;
  Reporter report_;
  std::vector<ObjectState> objects_;
  std::deque<Pending> pending_;
  /// In multiply-adds.
  int64_t work_ = 0;
  bool setsHf32_ = false;
};

}  // namespace kfcheck::kernel
