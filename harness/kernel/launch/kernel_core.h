#pragma once

#include <cstdarg>

#include "harness/foreign/runtime/kernel_runtime.h"
#include "harness/kernel/launch/core_pipes.h"
#include "harness/kernel/launch/loop_watch.h"
#include "harness/kernel/launch/scalar_memory.h"
#include "harness/kernel/launch/ub_layout.h"
#include "harness/sim/fiber.h"

namespace kfcheck::kernel {

/// One core as it runs a kernel: its code, on a fiber, and the pipes to which that issues work.
class KernelCore : public Issuer, public KernelRuntime {
 public:
  /// What holds up the code. The device would not hang where the wait is only kfcheck's, so that one can be lifted.
  struct Wait {
    std::function<bool()> isOver;
    std::string_view what;
    bool canBeLifted = false;
  };

  KernelCore(Block& block, CoreId id);

  // For the schedule.
  [[nodiscard]] bool hasEnded() const { return fiber_->finished(); }
  [[nodiscard]] bool canRun() const;
  /// Until the code pauses. Passes on what it throws.
  void run();
  /// Returns false if it has no wait that can be lifted.
  bool liftWait();
  /// Whether work is done as soon as it is issued.
  bool isEager = false;
  /// What the code and each pipe wait for, and where.
  [[nodiscard]] std::vector<std::pair<CodeSite, std::string>> waits() const;

  // For the code.
  uint64_t execute(const char* intrinsic, const ArgumentType* types, std::va_list places);
  const std::byte* load(Range range) override;
  void store(Range range, const std::byte* value) override;
  void atTopOfLoop(LoopState* state) override;
  void report(Finding finding) override;
  [[noreturn]] void halt(Finding finding) override;

  // For the decoders.
  [[nodiscard]] Chip chip() const override { return block_.device.request.chip; }
  [[nodiscard]] CoreId id() const override { return number_.id; }
  [[nodiscard]] CodeSite site() const override;
  [[nodiscard]] int line() const override;
  void issue(CorePipe pipe, Work work, std::optional<CorePipe> after) override;
  void issueAndWait(CorePipe pipe, const Work& work) override;
  /// On the scalar unit, it returns when the item is done.
  void push(CorePipe pipe, CorePipes::Item item);
  /// A flag that is raised when the pipe has done all that has been issued to it.
  std::shared_ptr<Flag> mark(CorePipe pipe);
  /// Before scalar code uses UB.
  void letPipesCatchUp();
  void pause();
  /// What the probes of the basic API have said: where its buffers are, and how deep the code is in handshakes.
  UbLayout ubLayout;
  int64_t handshakes = 0;

  [[nodiscard]] bool isOnHostStack(Range range) const;
  uint64_t nextIssue() { return ++issued_; }
  [[nodiscard]] CoreNumber number() const { return number_; }
  [[nodiscard]] Block& block() const { return block_; }
  [[nodiscard]] LaunchLog& log() const { return block_.device.log; }
  CorePipes& pipes() { return pipes_; }
  LoopWatch& loops() { return loops_; }
  ScalarMemory& scalarMemory() { return scalarMemory_; }

 private:
  void runCode();
  void await(Wait wait);
  /// Turns a refusal into the finding that ends the launch.
  template <class Action>
  auto refusing(std::string_view culprit, CodeSite at, Action action);

  Block& block_;
  CoreNumber number_;
  CorePipes pipes_;
  LoopWatch loops_;
  ScalarMemory scalarMemory_;
  std::unique_ptr<std::byte[]> variables_;
  /// The registers of rewrite/contract.h, while the code does not run.
  const char* pausedSite_ = nullptr;
  std::byte* pausedStackTop_;
  std::optional<Wait> wait_;
  std::string_view instruction_;
  uint64_t issued_ = 0;
  uint64_t turns_ = 0;
  size_t queueLimit_;
  /// Last, so that the code is unwound while all the rest is there.
  std::optional<Fiber> fiber_;
};

}  // namespace kfcheck::kernel
