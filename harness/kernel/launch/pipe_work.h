#pragma once

#include "harness/kernel/launch/kernel_core.h"

namespace kfcheck::kernel {

/// One instruction, at the time that its pipe does it.
class PipeWork : public Datapath {
 public:
  struct Origin {
    CorePipe pipe;
    CodeSite site;
    std::string_view instruction;
    uint64_t issued;
    UbLayout layout;
    /// Cores that meet through global memory copy a word until it has changed.
    bool isHandshake;
  };

  PipeWork(KernelCore& core, const Origin& origin, Clock& clock) : core_(core), origin_(origin), clock_(clock) {}

  /// Does the work, and then records what it used.
  void perform(const Work& work);

  CubeState& state() override { return core_.block().buffersOf(core_.id()); }
  CubeOperand inBlock(CoreId owner, Space space, DataType type, int64_t offset) override;
  CubeOperand global(Address address, DataType type) override;
  void report(Finding finding) override { core_.log().report(core_.number(), origin_.site, std::move(finding)); }
  ProductTally& products() override { return core_.log().products; }

 private:
  void requireInsideBuffers(std::span<const OperandAccess> accesses);
  void passCaches(Address base, const OperandAccess& access);

  KernelCore& core_;
  const Origin& origin_;
  Clock& clock_;
  const Allocation* allocation_ = nullptr;
};

}  // namespace kfcheck::kernel
