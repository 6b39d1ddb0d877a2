#pragma once

#include <deque>

#include "harness/checks/watched.h"
#include "harness/sim/kernel.h"

namespace kfcheck {

/// In a dual master kernel the cube core runs the same code as the vector cores. This gives it aiv0's calls on objects.
void makeCallsOnCube(const Watched& watched, const std::function<void(const Call&, const CallTensors&)>& make);

/// The model's kernel with enableMixDualMaster. A call that such a kernel does not have does nothing.
class DualMasterKernel : public Kernel {
 public:
  explicit DualMasterKernel(const Watched& watched) : watched_(watched) {}

  void runCube() override;
  std::unique_ptr<Client> makeClient(CoreId core) override;

 private:
  void callEngine(const Call& call, const Tensor& tensor);

  const Watched& watched_;
  std::deque<Engine> engines_;
};

}  // namespace kfcheck
