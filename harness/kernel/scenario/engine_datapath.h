#pragma once

#include <deque>

#include "harness/checks/watched.h"
#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// The memories of a scenario's machine, as the instructions of a release's engine find them.
///
/// The engine has the cube core's buffers to itself. If the scenario has tensors in TSCM, its L1 lies behind the
/// chip's. For what other cores can reach, an instruction writes to a buffer of this class, and transfers take it from
/// there.
class EngineDatapath : public Datapath {
 public:
  explicit EngineDatapath(const Watched& watched);

  /// The offset at which the engine's L1 begins.
  [[nodiscard]] uint64_t l1Start() const { return l1Start_; }
  /// `queue` is the one that carries the writes of this work, if they take time. Throws CubeFault.
  void perform(const Work& work, std::optional<PipeId> queue, Combine combine);

  CubeState& state() override { return state_; }
  CubeOperand inBlock(CoreId owner, Space space, DataType type, int64_t offset) override;
  CubeOperand global(Address address, DataType type) override;
  void report(Finding finding) override { watched_.reportHere(CoreId::Aic, std::move(finding)); }
  ProductTally& products() override { return products_; }

 private:
  /// A buffer that stands for some of the machine's memory during one piece of work.
  struct Window {
    const Buffer* buffer;
    Range range;
  };
  /// With the SSBuffer, a vector core's copy into the engine's part of L1.
  struct Input {
    CoreId core;
    PipeId pipe;
    Ticket ticket;
    Transfer transfer;
  };

  CubeOperand inL1(DataType type, int64_t offset);
  CubeOperand inUb(CoreId owner, DataType type, int64_t offset);
  [[nodiscard]] Range allocationOf(Address address) const;
  void onTransfer(Core& core, PipeId pipe, const Transfer& transfer);
  void takeLandedInputs();
  void publish(const OperandAccess& access, Range window, Combine combine);

  const Watched& watched_;
  uint64_t l1Start_;
  CubeState state_;
  /// The chip's own offsets, which hold the tensors in TSCM.
  Buffer sharedL1_;
  std::array<Buffer, kMaxVectorCores> ub_;
  std::vector<Input> inputs_;
  ProductTally products_;

  // These last for one piece of work.
  std::optional<PipeId> queue_;
  std::vector<Window> windows_;
  std::deque<Buffer> globals_;
  std::vector<std::byte> output_;
};

}  // namespace kfcheck::kernel
